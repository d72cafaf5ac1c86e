# Cameras on the public poses, and with fast math.

if(PIVLET_TEST_DATA AND TARGET pivlet_example_io)
  pivlet_add_test_objects(camera_data camera_data_test.cpp)
  target_link_libraries(camera_data PUBLIC pivlet_example_io)
  target_compile_definitions(camera_data PRIVATE PIVLET_TEST_DATA="${PIVLET_TEST_DATA}")
  pivlet_add_test(public_cameras_tests LIBRARIES camera_data)
else()
  pivlet_skip_test(public_cameras_tests "it needs PIVLET_TEST_DATA and the examples")
endif()

if(PIVLET_TEST_EVERYTHING)
  pivlet_add_test_objects(cameras_fast_math
    algebra_test.cpp camera_gradients_test.cpp camera_inverse_test.cpp)
  target_compile_options(cameras_fast_math PRIVATE -ffast-math)
  pivlet_add_test(cameras_fast_math_tests LIBRARIES cameras_fast_math)
  target_link_options(cameras_fast_math_tests PRIVATE -ffast-math)  # Flushes subnormal numbers.
endif()
