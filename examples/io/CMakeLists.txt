# The readers and writers. They do not depend on pivlet.
add_library(pivlet_example_io STATIC
  columns.cpp
  fields.cpp
  input_file.cpp
  matrix_market.cpp
  normal_text.cpp
  npy.cpp
  npy_header.cpp
  numbers.cpp
  output_files.cpp
  pose_text.cpp
  read.cpp
  strict_json.cpp
  table.cpp
  text.cpp
  transforms_json.cpp
  wording.cpp)
target_include_directories(pivlet_example_io PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(pivlet_example_io PRIVATE nlohmann_json::nlohmann_json)
pivlet_configure_target(pivlet_example_io)
