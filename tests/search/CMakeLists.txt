# Searches for wrong statuses, and the inputs that searches have found.

pivlet_add_objects(known_faults known_faults.cpp known_faults_test.cpp score.cpp score_test.cpp
  cancelling_columns.cpp hidden_eigenvector.cpp singularity.cpp targets.cpp OPTIONS -O1)
pivlet_add_objects(searches anneal.cpp climb.cpp search_test.cpp OPTIONS -O1)
pivlet_add_objects(search_reference reference.cpp OPTIONS -O2 -ftree-vectorize)
set(logic harness known_faults searches search_reference)

set(without_half "--test-case-exclude=*__half*")
if(TARGET cpu_half)
  pivlet_add_test(search_cpu_tests SET wide LIBRARIES ${logic} ${cpu_backends})
else()
  pivlet_add_test(search_cpu_tests SET wide LIBRARIES ${logic} ${cpu_backends}
    ARGUMENTS ${without_half})
endif()
pivlet_add_test(search_gpu_tests SET wide GPU LIBRARIES ${logic} ${gpu_backends}
  ARGUMENTS ${without_half})

# variants/ has the solves and inverses under fast math.
pivlet_add_backend(search fast_math TYPE float OPTIONS ${PIVLET_FOR_LONG_RUNS} -ffast-math
  PARTS "batches(lu_factor | lu_solve | determinant | solve_triangular | ${cholesky}, strided)")
pivlet_add_test(search_fast_math_tests SET wide
  LIBRARIES ${logic} search_fast_math fast_math_float fast_math_double
  ARGUMENTS "--test-case-exclude=search: solve with several*,*lu_inverse*,*__half*")  # It lacks these calls.
target_link_options(search_fast_math_tests PRIVATE -ffast-math)
