# solve, inverse, the LU factorisation, determinants and triangular solves.

pivlet_add_objects(lu_dense inverse_test.cpp lapack_test.cpp solve_test.cpp LIBRARIES harness_lapack)
pivlet_add_objects(lu_fused fused_hard_matrices_test.cpp fused_range_test.cpp)
pivlet_add_objects(lu_results close_calls_test.cpp determinant_test.cpp hard_matrices_test.cpp
  hard_systems.cpp results_test.cpp)
pivlet_add_objects(lu_options exchange_test.cpp factored_solve_test.cpp pivots_test.cpp
  range_test.cpp refinement_test.cpp reports_test.cpp statuses_test.cpp LIBRARIES harness_lapack)
pivlet_add_objects(lu_narrow narrow_test.cpp)
if(PIVLET_HAS_CUDA)
  pivlet_add_objects(lu_checked_blocks checked_blocks_test.cpp LIBRARIES pivlet_simulator_probe)
  pivlet_add_objects(lu_kernels block_solves_test.cpp traffic_test.cpp
    LIBRARIES pivlet_simulator_probe)
  pivlet_add_objects(lu_on_gpu complex_types_test.cpp seal_test.cpp LIBRARIES pivlet_simulator_probe)
endif()

pivlet_add_on_both(lu LIBRARIES lu_results lu_options lu_narrow GPU lu_on_gpu
  ENVIRONMENT ${small_card})
pivlet_add_on_both(lu_fused LIBRARIES lu_dense lu_fused GPU lu_checked_blocks lu_kernels)

if(TARGET pivlet_tmglib)
  pivlet_add_objects(lu_acceptance acceptance_test.cpp matrix_types.cpp
    LIBRARIES pivlet_tmglib harness_lapack)
  pivlet_add_on_both(lu_acceptance LIBRARIES lu_acceptance ENVIRONMENT ${small_card})
else()
  pivlet_skip_test(lu_acceptance_tests "it needs libtmglib")
endif()
