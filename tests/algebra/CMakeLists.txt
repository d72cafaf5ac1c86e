# The operators of matrix and vector, and their loads and stores.

pivlet_add_test(algebra_cpu_tests SOURCES operators_test.cpp)
pivlet_add_test(algebra_gpu_tests GPU SOURCES kernels_test.cu)
pivlet_add_test(algebra_fast_math_tests SET wide SOURCES operators_test.cpp)
target_compile_options(algebra_fast_math_tests PRIVATE -O1 -ffast-math)
target_link_options(algebra_fast_math_tests PRIVATE -ffast-math)
pivlet_add_misuse_test(algebra_compile_errors misuse_cases.cpp SET wide)
