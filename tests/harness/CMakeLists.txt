# What every test is written in. The backends are in backends.cmake.

set(sources backend.cpp cases.cpp checks.cpp element_type.cpp faults.cpp host_memory.cpp request.cpp
  samples.cpp staged_call.cpp staged_operand.cpp reference/cancelling.cpp reference/dense.cpp
  reference/families.cpp reference/judge.cpp
  # Each family's rules.
  ../lu/rules.cpp ../lu/samples.cpp ../lu/dense_cases.cpp
  ../cholesky/rules.cpp ../cholesky/samples.cpp
  ../gradients/rules.cpp ../gradients/samples.cpp
  ../products/rules.cpp)
add_library(harness STATIC ${sources})
target_link_libraries(harness PUBLIC pivlet::pivlet doctest::doctest)
target_compile_options(harness PRIVATE -O1)
pivlet_configure_target(harness)
pivlet_reuse_headers(harness -O1)

add_library(harness_lapack STATIC EXCLUDE_FROM_ALL reference/lapack.cpp reference/ratios.cpp)
target_link_libraries(harness_lapack PUBLIC harness pivlet_lapack)
target_compile_options(harness_lapack PRIVATE -O1)
pivlet_configure_target(harness_lapack)
pivlet_reuse_headers(harness_lapack -O1)

# The quick examples link these with the backends, and have no doctest.
set_source_files_properties(backend.cpp host_memory.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
