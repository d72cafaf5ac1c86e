# The Cholesky family.

pivlet_add_objects(cholesky_hard hard_matrices_test.cpp hard_matrices.cpp)
pivlet_add_objects(cholesky_forms forms_test.cpp gradient_test.cpp)
if(TARGET pivlet_tmglib)
  target_sources(cholesky_forms PRIVATE acceptance_test.cpp)
  target_link_libraries(cholesky_forms PUBLIC pivlet_tmglib harness_lapack)
else()
  pivlet_skip_test(cholesky_acceptance_tests "it needs libtmglib")
endif()
pivlet_add_objects(cholesky_calls calls_test.cpp)
if(PIVLET_HAS_CUDA)
  pivlet_add_objects(cholesky_blocks blocks_test.cpp LIBRARIES pivlet_simulator_probe)
endif()

pivlet_add_on_both(cholesky LIBRARIES cholesky_hard cholesky_forms CPU cholesky_calls
  GPU cholesky_blocks
  ENVIRONMENT ${small_card})
pivlet_add_misuse_test(cholesky_compile_errors misuse_cases.cpp SET wide)

add_subdirectory(fused)
