# The status contract on hard matrices, and how rarely the careful path runs.

pivlet_add_test_objects(hard_families cancelling.cpp families.cpp)
pivlet_add_test_objects(contract_judge dense.cpp judge.cpp)
pivlet_add_test_objects(contract_objects contract_test.cpp)
pivlet_add_test_objects(range_objects range_test.cpp)
pivlet_add_test_objects(flushed_range_objects range_test.cpp)
target_compile_definitions(flushed_range_objects PRIVATE PIVLET_TEST_FLUSHES)
pivlet_add_test_objects(fast_path_objects fast_path_test.cpp)

set(contract test_support hard_families contract_judge contract_objects)
pivlet_add_test(contract_cpu_tests LIBRARIES ${contract} range_objects cpu_backend)
pivlet_add_test(contract_fast_math_tests
  LIBRARIES ${contract} flushed_range_objects fast_math_backend)
target_link_options(contract_fast_math_tests PRIVATE -ffast-math)

set(backends cpu)
pivlet_add_backend(fast_path_cpu SOURCES fast_path_cpu.cpp OPTIONS -O1)
if(PIVLET_HAS_CUDA)
  if(PIVLET_TEST_EVERYTHING)
    list(APPEND backends gpu)
    pivlet_add_backend(fast_path_gpu SOURCES fast_path_gpu.cu)
  endif()
  pivlet_add_test(contract_gpu_tests GPU
    LIBRARIES ${contract} range_objects device_memory gpu_backend)
  pivlet_add_test(contract_gpu_fast_math_tests GPU
    LIBRARIES ${contract} flushed_range_objects device_memory gpu_fast_math_backend)

  pivlet_add_backend(nan_bits SOURCES nan_bits_test.cu)
  target_link_libraries(nan_bits PRIVATE doctest::doctest)
  if(PIVLET_SIMULATES_BLACKWELL)
    pivlet_compile_for_blackwell(nan_bits)
  endif()
  pivlet_add_test(nan_bits_tests GPU LIBRARIES nan_bits CUDA::cudart)

  pivlet_add_test_objects(checked_blocks checked_blocks_test.cpp)
  target_link_libraries(checked_blocks PUBLIC pivlet_simulator_probe)
  set(blocks test_support hard_families contract_judge checked_blocks device_memory)
  pivlet_add_test(checked_blocks_tests GPU LIBRARIES ${blocks} gpu_backend)
  if(PIVLET_SIMULATES_BLACKWELL)
    set(blackwell blackwell_backend blackwell_solves)
    pivlet_add_blackwell_test(contract_blackwell_tests
      LIBRARIES ${contract} range_objects device_memory ${blackwell})
    # With a B200's shared memory: these make no workspace.
    pivlet_add_test(checked_blocks_blackwell_tests GPU LIBRARIES ${blocks} ${blackwell})
  endif()
  if(PIVLET_TEST_EVERYTHING)
    pivlet_add_test(checked_blocks_fast_math_tests GPU LIBRARIES ${blocks} gpu_fast_math_backend)
  endif()
endif()

if(PIVLET_TEST_DATA AND TARGET pivlet_example_io)
  pivlet_add_test_objects(real_data_objects real_data_test.cpp)
  target_link_libraries(real_data_objects PUBLIC pivlet_example_io)
  target_compile_definitions(real_data_objects PRIVATE PIVLET_TEST_DATA="${PIVLET_TEST_DATA}")
endif()

foreach(backend ${backends})
  set(on_gpu "")
  if(backend STREQUAL gpu)
    set(on_gpu GPU)
  endif()
  pivlet_add_test(fast_path_${backend}_tests ${on_gpu}
    LIBRARIES hard_families fast_path_objects fast_path_${backend})
  if(TARGET real_data_objects)
    pivlet_add_test(real_data_${backend}_tests ${on_gpu}
      LIBRARIES real_data_objects fast_path_${backend})
  else()
    pivlet_skip_test(real_data_${backend}_tests "it needs PIVLET_TEST_DATA and the examples")
  endif()
endforeach()

pivlet_add_test_objects(counterexamples counterexamples_test.cpp)
pivlet_add_test(counterexample_tests LIBRARIES counterexamples)

pivlet_add_test_objects(flushing flushing_test.cpp)
pivlet_add_test(flushing_tests LIBRARIES flushing)
target_link_options(flushing_tests PRIVATE -ffast-math)

pivlet_add_test_objects(careful_parts careful_parts_test.cpp)
pivlet_add_test(careful_parts_tests LIBRARIES hard_families careful_parts)
