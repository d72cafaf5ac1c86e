# The builds of the library that the tests run on. Each operation, element type and backend is
# compiled once, and every program links the lists `cpu_backends` or `gpu_backends`.

set(PIVLET_BACKENDS ${CMAKE_CURRENT_LIST_DIR}/backends)

# pivlet_write_plan(name TYPE type PARTS ... [COPIES ...] [INCLUDES ...] [FAST_MATH] [GPU])
# Writes plans/<name>/plan.hpp. The parts are in the words of backends/forms.hpp. COPIES are
# operations among them that other files may call through PIVLET_EXTERN, and so need not compile.
function(pivlet_write_plan name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU;FAST_MATH" "TYPE" "PARTS;COPIES;INCLUDES")
  set(element ${arg_TYPE})
  set(includes ${arg_INCLUDES})
  if(arg_TYPE MATCHES "complex_(.*)")
    set(element std::complex<${CMAKE_MATCH_1}>)
    if(arg_GPU)  # Either of CUDA's types will do, and each backend has one.
      list(PREPEND includes thrust/complex.h cuda/std/complex)
      string(REPLACE "std::complex<double" "thrust::complex<double" element ${element})
      string(REPLACE "std::complex<float" "cuda::std::complex<float" element ${element})
    endif()
  elseif(arg_TYPE STREQUAL half)
    set(element __half)
    list(PREPEND includes cuda_fp16.h)
  elseif(arg_TYPE STREQUAL bfloat16)
    set(element __nv_bfloat16)
    list(PREPEND includes cuda_bf16.h)
  endif()
  set(copies "")
  foreach(operation ${arg_COPIES})
    list(APPEND includes pivlet/instantiate.hpp)
    string(REGEX REPLACE "^(cuda::std|thrust)::" "std::" shared_element ${element})
    set(where cpu)
    if(arg_GPU)
      set(where gpu)
    endif()
    set(copy "(${where}, ${operation}, ${shared_element})")
    string(APPEND copies "PIVLET_INSTANTIATE${copy};  // NOLINT(misc-definitions-in-headers)\n")
    set_property(GLOBAL APPEND_STRING PROPERTY PIVLET_EXTERNS "PIVLET_EXTERN${copy};\n")
  endforeach()
  list(REMOVE_DUPLICATES includes)
  list(TRANSFORM includes REPLACE ".+" "#include <\\0>\n")
  list(JOIN includes "" includes)
  list(JOIN arg_PARTS ", " parts)
  string(TOLOWER ${arg_FAST_MATH} is_fast_math)
  configure_file(${PIVLET_BACKENDS}/plan.hpp.in plans/${name}/plan.hpp @ONLY)
endfunction()

# pivlet_add_backend(list name [SET set] [GPU] [ARCHITECTURE number] [OPTIONS ...] plan...)
# Compiles a plan as the target <list>_<name>, and appends it to <list>_backends if it is in the
# chosen set. The quick set leaves out WIDE_PARTS. On the simulator, ARCHITECTURE names the card.
function(pivlet_add_backend list name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "GPU" "SET;SOURCE;ARCHITECTURE;TYPE"
    "OPTIONS;PARTS;WIDE_PARTS;COPIES;INCLUDES")
  set(name ${list}_${name})
  if(wide IN_LIST PIVLET_TEST_SETS)
    list(APPEND arg_PARTS ${arg_WIDE_PARTS})
  endif()
  if((arg_GPU OR arg_TYPE MATCHES "half|bfloat16") AND NOT PIVLET_HAS_CUDA)
    return()
  endif()
  set(flags "")
  set(source cpu.cpp)
  if(arg_GPU)
    set(flags GPU)
    set(source gpu.cu)
  endif()
  if(arg_SOURCE)
    set(source ${arg_SOURCE})
  endif()
  if(arg_OPTIONS MATCHES "fast.math")
    list(APPEND flags FAST_MATH)
  endif()
  pivlet_write_plan(${name} ${flags} TYPE ${arg_TYPE} PARTS ${arg_PARTS} COPIES ${arg_COPIES}
    INCLUDES ${arg_INCLUDES})
  if(arg_COPIES)
    set_property(GLOBAL APPEND PROPERTY PIVLET_BACKENDS_WITH_COPIES ${name})
  endif()
  pivlet_add_objects(${name} ${PIVLET_BACKENDS}/${source} OPTIONS ${arg_OPTIONS})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/plans/${name})
  if(arg_TYPE MATCHES "half|bfloat16")
    target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  endif()
  pivlet_simulate_as("${arg_ARCHITECTURE}" ${name})
  if(NOT arg_SET OR arg_SET IN_LIST PIVLET_TEST_SETS)
    set(${list}_backends ${${list}_backends} ${name} PARENT_SCOPE)
  endif()
endfunction()

# Kernels' shapes depend on the card. Unless the architectures were chosen, this compiles the targets
# for another than the A100.
function(pivlet_simulate_as architecture)
  if(architecture AND NOT PIVLET_HAS_GPU AND CMAKE_CUDA_ARCHITECTURES STREQUAL 80-virtual
      OR architecture EQUAL 120)
    set_target_properties(${ARGN} PROPERTIES CUDA_ARCHITECTURES ${architecture}-virtual)
  endif()
endfunction()

# pivlet_add_on_both(name [SET set] [CPU libraries...] [GPU libraries...] arguments...)
# The programs <name>_cpu_tests and <name>_gpu_tests. The arguments go to pivlet_add_test.
function(pivlet_add_on_both name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "CPU;GPU;LIBRARIES;ENVIRONMENT")
  if(wide IN_LIST PIVLET_TEST_SETS)
    list(APPEND arg_ENVIRONMENT PIVLET_TEST_EVERY_FORM=1)
  endif()
  set(common ${arg_UNPARSED_ARGUMENTS} ENVIRONMENT ${arg_ENVIRONMENT}
    LIBRARIES harness ${arg_LIBRARIES})
  pivlet_add_test(${name}_cpu_tests ${common} ${arg_CPU} ${cpu_backends})
  pivlet_add_test(${name}_gpu_tests GPU ${common} ${arg_GPU} ${gpu_backends})
endfunction()

# On a small card, matrices need a workspace at orders that are quick to simulate.
set(small_card PIVLET_SIMULATOR_SHARED_BYTES=49152 PIVLET_SIMULATOR_MULTIPROCESSORS=2)

# As gsplat and other PyTorch extensions build.
set(pytorch_flags --expt-relaxed-constexpr -D__CUDA_NO_HALF_OPERATORS__
  -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__)

set(lu "family(\"lu\")")
set(cholesky "family(\"cholesky\")")
set(gradients "family(\"gradients\")")
set(others "~(${lu} | ${cholesky})")  # A new family joins here, in float, with every form.
set(fused_forms "vectors | row_major | fused_views | unchecked | fill")
set(accepted "solve | inverse | lu_factor | lu_solve")  # By LAPACK's test, at static orders too.
set(shared_solves harness/backends/compiled_solves.hpp)

# The real solves and inverses at static orders, in batches and by value.
function(pivlet_list_static_parts result in_batches by_value)
  set(${result}
    "batches(solve, row_major | unchecked, ${in_batches})"
    "batches(solve, static_views | unchecked, 4, 13)"
    "batches(inverse, row_major | static_views | unchecked, 2, 3, 4)"
    "by_value(solve, unchecked, ${by_value})"
    "by_value(solve, strided | unchecked | fill, 4, 13)"
    "by_value(inverse, unchecked | fill, 2, 3, 4)" PARENT_SCOPE)
endfunction()

# The CPU. The quick set runs too little to repay optimising. Otherwise the real solves are compiled
# as a user's are.
set(as_released "")
set(cpu_level "")
if(wide IN_LIST PIVLET_TEST_SETS)
  set(as_released -O2)
  set(cpu_level ${PIVLET_FOR_LONG_RUNS})
endif()
pivlet_add_objects(cpu_solves ${PIVLET_BACKENDS}/cpu_solves.cpp OPTIONS ${as_released})
set(cpu_backends cpu_solves)
set(batch_orders "1, 4, 8, 12, 13, 16, 24, 32")
pivlet_list_static_parts(static_parts "${batch_orders}" "1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 22, 32")

pivlet_add_backend(cpu float_lu TYPE float OPTIONS ${cpu_level} INCLUDES ${shared_solves}
  COPIES inverse
  PARTS "batches(${lu}, every_form)" "by_value(${lu}, strided | unchecked | fill | accuracy, 4)")
pivlet_add_backend(cpu float_cholesky TYPE float OPTIONS ${cpu_level}
  COPIES cholesky cholesky_solve solve_positive_definite inverse_positive_definite
    logdet_positive_definite solve_positive_definite_vjp
  PARTS "batches(${cholesky}, every_form)" "by_value(${cholesky}, unchecked | damping, 3)"
    "batches(solve_positive_definite, static_views | row_major, 4)")
pivlet_add_backend(cpu float_others TYPE float
  PARTS "batches(${others}, every_form)" "batches(${gradients}, vectors, 4)")
pivlet_add_backend(cpu float_static TYPE float PARTS ${static_parts})
pivlet_add_backend(cpu double TYPE double OPTIONS ${cpu_level} INCLUDES ${shared_solves}
  COPIES inverse solve_positive_definite
  PARTS "batches(~0ULL, strided)" "batches(${lu}, strided | unchecked | accuracy)"
    "batches(solve | inverse, ${fused_forms})" "batches(${accepted}, strided | unchecked, 5)"
    "by_value(${lu}, strided, 37)")
pivlet_add_backend(cpu double_static SET wide TYPE double PARTS ${static_parts})
pivlet_add_backend(cpu complex_float SET wide TYPE complex_float OPTIONS ${cpu_level}
  COPIES solve solve_positive_definite
  PARTS "batches(~0ULL, strided)" "batches(${lu}, strided | unchecked | accuracy)"
    "by_value(${lu}, strided, 3)")
pivlet_add_backend(cpu complex_double TYPE complex_double OPTIONS ${cpu_level}
  COPIES solve solve_positive_definite
  PARTS "batches(~0ULL, strided | accuracy | damping | fill | storage)"
    "batches(${lu}, strided | unchecked)")
pivlet_add_backend(cpu bfloat16 TYPE bfloat16 PARTS "batches(${lu} | multiply, strided)")
pivlet_add_backend(cpu half SET everything TYPE half
  PARTS "batches(solve | lu_factor | lu_solve | ${cholesky} | multiply, strided)")

if(NOT PIVLET_HAS_CUDA)
  return()
endif()

# The GPU. Its real solves have the H100's kernel shapes, and static orders the A100's.
pivlet_add_objects(device_memory harness/device_memory.cpp LIBRARIES CUDA::cudart)
pivlet_add_objects(gpu_solves ${PIVLET_BACKENDS}/gpu_solves.cu)
pivlet_simulate_as(90 gpu_solves)
set(gpu_backends gpu_solves device_memory)
pivlet_list_static_parts(static_parts "4, 8, 13, 32" "1, 3, 4, 8, 13")
set(accepted_orders 8)  # The last that stays in one thread's registers.
if(everything IN_LIST PIVLET_TEST_SETS)
  set(accepted_orders "8, 9")
  pivlet_list_static_parts(static_parts "${batch_orders}" "1, 2, 3, 4, 5, 6, 7, 8, 13, 32")
endif()

pivlet_add_backend(gpu float_lu GPU TYPE float INCLUDES ${shared_solves}
  COPIES inverse
  PARTS "batches(${lu}, every_form)"
  WIDE_PARTS ${static_parts} "batches(${accepted}, strided | unchecked, ${accepted_orders})")
pivlet_add_backend(gpu float_cholesky GPU TYPE float INCLUDES harness/backends/team.cuh
  COPIES solve_positive_definite
  PARTS "batches(${cholesky}, every_form)"
  WIDE_PARTS "by_value(${cholesky}, 0, 3)" "batches(solve_positive_definite, static_views | row_major, 4)"
    "teams(${cholesky} & ~solve_positive_definite_vjp, strided | damping)")
pivlet_add_backend(gpu float_others GPU TYPE float
  PARTS "batches(${others}, every_form)" "batches(solve_vjp, vectors, 4)")
pivlet_add_backend(gpu double SET wide GPU TYPE double INCLUDES ${shared_solves}
  COPIES inverse
  PARTS "batches(solve | inverse, ${fused_forms})" "batches(inverse_vjp, strided)"
    "batches(inverse, row_major | static_views | unchecked, 2, 3, 4)")
pivlet_add_backend(gpu complex_double SET wide GPU TYPE complex_double
  COPIES solve solve_positive_definite
  PARTS "batches(${lu}, strided | unchecked | fill)" "batches(solve, strided | unchecked | accuracy)"
    "batches(solve_positive_definite, strided)")

# Each static order for LAPACK's test is the last that stays in one thread's registers, or the next.
pivlet_add_backend(gpu more_complex_double SET everything GPU TYPE complex_double
  PARTS "batches(~0ULL, strided)" "batches(${lu}, strided | unchecked | fill | accuracy | storage)"
    "batches(${accepted}, strided | unchecked, 4, 5)")
pivlet_add_backend(gpu more_double SET everything GPU TYPE double INCLUDES ${shared_solves}
  PARTS "batches(~0ULL, strided | unchecked | accuracy | damping | fill | storage)"
    "batches(${accepted}, strided | unchecked, 6, 7)" "batches(${cholesky}, strided | damping, 6)"
    ${static_parts})
pivlet_add_backend(gpu complex_float SET everything GPU TYPE complex_float
  PARTS "batches(${lu}, strided | unchecked | accuracy)"
    "batches(${accepted}, strided | unchecked, 6, 7)")
pivlet_add_backend(gpu half SET everything GPU TYPE half OPTIONS ${pytorch_flags}
  PARTS "batches(${lu} | multiply, strided)")
pivlet_add_backend(gpu bfloat16 SET everything GPU TYPE bfloat16 OPTIONS ${pytorch_flags}
  PARTS "batches(solve, strided)" "batches(${cholesky}, strided | accuracy | damping | fill | storage)")
