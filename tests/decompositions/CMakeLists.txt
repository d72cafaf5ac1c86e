# QR, least squares, eigenvalues, the SVD and their gradients, at any extents. geometry/ tests the
# formulas for 2x2 and 3x3.

pivlet_add_objects(rectangle_logic exact_fit.cpp gradients_test.cpp least_squares_test.cpp run.cpp
  statuses_test.cpp OPTIONS -O1)
if(TARGET pivlet_tmglib)
  target_sources(rectangle_logic PRIVATE acceptance_test.cpp)
  target_link_libraries(rectangle_logic PUBLIC pivlet_tmglib harness_lapack)
else()
  pivlet_skip_test(decomposition_acceptance_tests "it needs libtmglib")
endif()
pivlet_add_objects(rectangle_reference builds/cpu_reference.cpp OPTIONS -Os)
set(common harness rectangle_logic rectangle_reference)

pivlet_add_objects(rectangle_cpu builds/cpu_float.cpp OPTIONS ${PIVLET_FOR_LONG_RUNS})
pivlet_add_test(rectangles_cpu_tests SOURCES builds/cpu_static.cpp calls_test.cpp
  LIBRARIES ${common} rectangle_cpu geometry_host_bytes)
pivlet_add_test(rectangles_gpu_tests SET wide GPU SOURCES builds/gpu_float.cu builds/gpu_kernels.cu
  LIBRARIES ${common} geometry_managed_bytes ENVIRONMENT ${small_card})

pivlet_add_objects(rectangle_fast_math builds/cpu_fast_math.cpp OPTIONS -O2 -ffast-math)
pivlet_add_test(rectangles_fast_math_tests SET wide
  LIBRARIES ${common} rectangle_fast_math geometry_host_bytes)
target_link_options(rectangles_fast_math_tests PRIVATE -ffast-math)
if(PIVLET_HAS_CUDA)
  pivlet_add_objects(rectangle_gpu_fast_math builds/gpu_fast_math.cu OPTIONS --use_fast_math)
endif()
pivlet_add_test(rectangles_gpu_fast_math_tests SET wide GPU
  LIBRARIES ${common} rectangle_gpu_fast_math geometry_managed_bytes)

pivlet_add_test(more_rectangles_cpu_tests SET everything SOURCES builds/everything.cpp
  LIBRARIES ${common} geometry_host_bytes)
pivlet_add_test(more_rectangles_gpu_tests SET everything GPU SOURCES builds/everything.cu
  LIBRARIES ${common} geometry_managed_bytes)
