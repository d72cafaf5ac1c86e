# gpu_sweep, and the shapes that it tries.

set(PIVLET_SWEEP_WARPS "1;2;4" CACHE STRING "The block sizes that the sweep tries, in warps")

add_library(gpu_best_table STATIC sweep/best_table.cpp)
target_include_directories(gpu_best_table PUBLIC ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(gpu_best_table PUBLIC pivlet::pivlet)
pivlet_configure_target(gpu_best_table)
if(PIVLET_BUILD_TESTS)
  pivlet_add_test(best_table_tests SOURCES sweep/best_table_test.cpp LIBRARIES gpu_best_table)
endif()

add_executable(gpu_sweep sweep/main.cpp)
target_link_libraries(gpu_sweep PRIVATE gpu_timing gpu_best_table gpu_fused_instances)
pivlet_configure_target(gpu_sweep)
pivlet_add_rehearsal(gpu_sweep)

# One source file. Each shape is "smallest order, lanes, rows per lane, warps...".
function(pivlet_add_candidates name op type checked)
  set(routine "swept_routine<operation::${op}, element_type::${type}, ${checked}>")
  list(TRANSFORM ARGN REPLACE ".+" "${routine}::add<\\0>()" OUTPUT_VARIABLE calls)
  pivlet_add_calls(gpu_sweep sweep_${op}_${type}_${checked}_${name}.cu
    INCLUDE gpu/sweep/candidate.cuh CALL ${calls})
endfunction()

if(PIVLET_QUICK_BENCHMARKS)
  pivlet_add_candidates(quick solve real_float false "5, 4, 2, 2" "5, 8, 1, 1")
  return()
endif()

list(JOIN PIVLET_SWEEP_WARPS ", " warps)
foreach(type real_float real_double)
  foreach(checked true false)
    set(solve solve ${type} ${checked})
    pivlet_add_candidates(4 inverse ${type} ${checked} "4, 1, 4, ${warps}")
    pivlet_add_candidates(6 ${solve} "4, 1, 4, ${warps}" "5, 1, 5, ${warps}" "6, 1, 6, ${warps}")
    pivlet_add_candidates(7 ${solve} "7, 1, 7, ${warps}" "8, 1, 8, ${warps}")
    pivlet_add_candidates(8 ${solve} "5, 2, 4, ${warps}" "5, 4, 2, ${warps}" "5, 8, 1, ${warps}")
    pivlet_add_candidates(12 ${solve} "9, 4, 3, ${warps}" "9, 4, 4, ${warps}")
    pivlet_add_candidates(16 ${solve} "9, 8, 2, ${warps}" "9, 16, 1, ${warps}")
    pivlet_add_candidates(24 ${solve} "17, 8, 3, ${warps}")
    pivlet_add_candidates(32 ${solve} "17, 16, 2, ${warps}")
    pivlet_add_candidates(warp ${solve} "17, 32, 1, ${warps}")
  endforeach()
  # A whole block takes a matrix.
  pivlet_add_candidates(64 solve ${type} false "33, 32, 2, 1" "33, 64, 1, 2")
  pivlet_add_candidates(128 solve ${type} false "65, 64, 2, 2" "65, 128, 1, 4")
endforeach()
