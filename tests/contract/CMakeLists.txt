# What every operation of harness/operations.hpp must do, on every backend.

pivlet_add_objects(contract_calls arguments_test.cpp batches_test.cpp layouts_test.cpp
  overlap_test.cpp)
pivlet_add_objects(contract_statuses many_vectors_test.cpp statuses_test.cpp)
pivlet_add_objects(contract_options mixed_sizes_test.cpp static_extents_test.cpp)
pivlet_add_objects(contract_workspaces workspace_test.cpp)
pivlet_add_objects(contract_threads threads_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
if(PIVLET_HAS_CUDA)
  pivlet_add_objects(contract_streams streams_test.cpp
    LIBRARIES CUDA::cudart pivlet_simulator_probe)
endif()

pivlet_add_on_both(contract LIBRARIES contract_calls contract_statuses contract_options
  CPU contract_threads GPU contract_streams)
pivlet_add_on_both(workspace LIBRARIES contract_workspaces ENVIRONMENT ${small_card})
