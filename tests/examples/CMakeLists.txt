pivlet_add_test(example_io_test
  SOURCES
    io/matrix_market_test.cpp
    io/npy_test.cpp
    io/output_files_test.cpp
    io/pose_text_test.cpp
    io/transforms_json_test.cpp
  LIBRARIES pivlet_example_io)
target_compile_options(example_io_test PRIVATE -O0)  # Quicker to build, and runs at once anyway.
