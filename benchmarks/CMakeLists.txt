option(PIVLET_QUICK_BENCHMARKS
  "Build the benchmarks only to check them: few sizes, little optimisation, useless timings" OFF)
set(PIVLET_FAVOURS_BUILD_TIME ${PIVLET_QUICK_BENCHMARKS})

add_subdirectory(common)
add_subdirectory(cpu)
if(PIVLET_HAS_CUDA)
  add_subdirectory(gpu)
endif()
