# The same tests on the library as other people build it: other flags, SIMD widths, compilers and
# cards. Most have only the real solves and inverses, whose kernels depend on these the most.

set(on_solves harness contract_calls contract_statuses lu_dense lu_fused)
set(on_families harness contract_statuses lu_results cholesky_hard)
set(left_out "every operation in the list*")
set(solves "batches(solve | inverse, vectors | row_major | unchecked | fill)"
  "by_value(solve, unchecked, 1, 4, 7, 13)" "by_value(solve, strided | unchecked, 4, 13)"
  "by_value(inverse, unchecked | fill, 2, 3, 4)")

# `options` are the compiler's; the rest goes to pivlet_add_test.
function(pivlet_add_variant_test name options)
  if("-ffast-math" IN_LIST options)
    # The compiler may now round scalar and SIMD code differently. Within a batch, the bits hold.
    string(APPEND left_out ",*by value gives the same bits*")
  endif()
  pivlet_add_test(${name}_tests ${ARGN} ARGUMENTS "--test-case-exclude=${left_out}")
  if("-ffast-math" IN_LIST options)
    target_link_options(${name}_tests PRIVATE -ffast-math)  # Flushes subnormal numbers to zero.
  endif()
endfunction()

function(pivlet_add_cpu_variant name set)
  pivlet_add_backend(${name} float TYPE float PARTS ${solves} OPTIONS -O2 ${ARGN})
  pivlet_add_backend(${name} double SET everything TYPE double PARTS ${solves} OPTIONS -O2 ${ARGN})
  pivlet_add_variant_test(${name} "${ARGN}" SET ${set} LIBRARIES ${on_solves} ${${name}_backends})
endfunction()

# Compiles sources with a compiler that is not the project's, and appends the objects to `objects`.
function(pivlet_compile_with name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;SOURCES")
  foreach(source ${arg_SOURCES})
    get_filename_component(source ${source} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR}/tests/harness)
    file(RELATIVE_PATH stem ${PROJECT_SOURCE_DIR}/tests ${source})
    string(MAKE_C_IDENTIFIER ${name}_${stem} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMAND ${arg_COMMAND} -std=c++17 -fPIC ${PIVLET_WARNINGS} -Wpedantic
        -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests
        -MD -MF ${object}.d -c ${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

# Sets `objects` to the real solves and inverses, as the command `ARGN` compiles them.
function(pivlet_compile_solves_with name)
  set(objects "")
  string(REGEX MATCH "ffast-math" has_fast_math "${ARGN}")
  string(REPLACE ffast-math FAST_MATH flags "${has_fast_math}")
  foreach(type float double)
    pivlet_write_plan(${name}_${type} ${flags} TYPE ${type} PARTS ${solves})
    pivlet_compile_with(${name}_${type} SOURCES backends/cpu.cpp
      COMMAND ${ARGN} -O2 -I${CMAKE_CURRENT_BINARY_DIR}/plans/${name}_${type})
  endforeach()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

function(pivlet_add_clang_variant name)
  if(NOT PIVLET_CLANG)
    pivlet_skip_test(${name}_tests "there is no clang++")
    return()
  endif()
  pivlet_compile_solves_with(${name} ${PIVLET_CLANG} -Wno-sign-conversion ${ARGN})
  pivlet_add_variant_test(${name} "${ARGN}" SET everything SOURCES ${objects}
    LIBRARIES ${on_solves})
endfunction()

include(CheckCXXSourceRuns)
set(widest "")
set(widths "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # The other programs have the default width, SSE2.
  set(avx2_options -mavx2 -mfma)
  set(avx512_options -march=skylake-avx512)
  set(avx2_feature avx2)
  set(avx512_feature avx512vl)
  foreach(width avx2 avx512)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${${width}_feature}\"); }"
      PIVLET_CPU_HAS_${width})
    if(PIVLET_CPU_HAS_${width})
      list(APPEND widths ${width})
      set(widest ${${width}_options})
    else()
      pivlet_skip_test(${width}_tests "this processor lacks it")
    endif()
  endforeach()
endif()

pivlet_add_cpu_variant(fast_math wide -ffast-math ${widest})
pivlet_add_objects(fast_math_reciprocal reciprocal_test.cpp OPTIONS -O1 -ffast-math ${widest})
target_link_libraries(fast_math_tests PRIVATE fast_math_reciprocal)
foreach(width ${widths})
  pivlet_add_cpu_variant(${width} everything ${${width}_options})
  pivlet_add_objects(${width}_stack stack_test.cpp OPTIONS -O2 ${${width}_options})
  pivlet_add_test(${width}_stack_tests SET everything LIBRARIES ${width}_stack)
endforeach()
pivlet_add_cpu_variant(scalar_no_exceptions everything -DPIVLET_NO_SIMD -fno-exceptions -fno-rtti)
pivlet_add_clang_variant(clang ${widest})
pivlet_add_clang_variant(clang_fast_math -ffast-math ${widest})

# The other operations under fast math.
set(cholesky_parts "batches(${cholesky}, strided | unchecked | accuracy | damping | storage)")
set(fast OPTIONS -O2 -ffast-math)
pivlet_add_backend(families float TYPE float ${fast} PARTS ${cholesky_parts}
  "batches(${cholesky}, strided | damping, 8)" "by_value(${cholesky}, strided | unchecked | damping, 9)")
pivlet_add_backend(families complex_float TYPE complex_float ${fast} PARTS "batches(${lu}, strided)")
pivlet_add_backend(families complex_double TYPE complex_double ${fast} PARTS ${cholesky_parts}
  "by_value(${cholesky}, unchecked | damping, 4)")
pivlet_add_variant_test(families_fast_math -ffast-math SET everything
  LIBRARIES ${on_families} cholesky_forms ${families_backends})

find_program(PIVLET_ARM_COMPILER aarch64-linux-gnu-g++)
find_program(PIVLET_ARM_EMULATOR NAMES qemu-aarch64 qemu-aarch64-static)
if(NOT everything IN_LIST PIVLET_TEST_SETS)
  pivlet_skip_test(neon_tests "it needs scripts/test --everything" QUIETLY)
elseif(PIVLET_ARM_COMPILER AND PIVLET_ARM_EMULATOR)
  # Searched last, since it may be the folder of this machine's own C library.
  get_target_property(doctest_folder doctest::doctest INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(harness_sources harness SOURCES)
  set(compile ${PIVLET_ARM_COMPILER} -Wno-psabi -idirafter ${doctest_folder})
  pivlet_compile_solves_with(neon ${compile})
  pivlet_compile_with(neon COMMAND ${compile} -O1 -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
    SOURCES main.cpp ${harness_sources} ../variants/emulated_test.cpp)
  add_custom_command(OUTPUT neon_tests DEPENDS ${objects} VERBATIM
    COMMAND ${PIVLET_ARM_COMPILER} -static -pthread ${objects} -o neon_tests)
  add_custom_target(neon_program ALL DEPENDS neon_tests)
  add_test(NAME neon_tests COMMAND ${PIVLET_ARM_EMULATOR} neon_tests)
else()
  pivlet_skip_test(neon_tests "it needs aarch64-linux-gnu-g++ and qemu-aarch64")
endif()

if(NOT PIVLET_HAS_CUDA)
  return()
endif()

# The CPU backend from a .cu file. It runs on the real runtime, and must do without a device.
foreach(type float double)
  pivlet_add_backend(nvcc ${type} SOURCE cpu_by_nvcc.cu TYPE ${type} PARTS
    "batches(solve, row_major, 4, 13)" "batches(inverse, row_major, 4)" "by_value(solve, 0, 4)")
endforeach()
pivlet_add_test(cpu_from_nvcc_tests SET wide SOURCES host_calls_test.cpp
  LIBRARIES harness ${nvcc_backends} ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

# As PyTorch extensions build, for a card without asynchronous copies.
set(fast GPU ARCHITECTURE 75 OPTIONS --use_fast_math ${pytorch_flags})
set(logic harness lu_fused)
set(parts "batches(solve | inverse, vectors | row_major)")
if(everything IN_LIST PIVLET_TEST_SETS)
  set(logic ${on_solves} lu_checked_blocks lu_kernels)
  set(parts ${solves} "batches(solve, ${fused_forms})")
endif()
pivlet_add_backend(gpu_fast_math float ${fast} TYPE float PARTS ${parts})
# --use_fast_math changes no operation on doubles.
pivlet_add_backend(gpu_fast_math double SET everything ${fast} TYPE double PARTS ${parts})
pivlet_add_variant_test(gpu_fast_math "" SET wide GPU
  LIBRARIES ${logic} device_memory ${gpu_fast_math_backends})

pivlet_add_backend(gpu_families complex_float ${fast} TYPE complex_float
  PARTS "batches(${lu}, strided)" ${cholesky_parts})
pivlet_add_backend(gpu_families float ${fast} TYPE float
  PARTS "batches(${cholesky}, strided)" "batches(${cholesky}, strided | damping, 8)")
pivlet_add_test(families_gpu_fast_math_tests SET everything GPU
  LIBRARIES ${on_families} cholesky_forms device_memory ${gpu_families_backends})

# For Blackwell, nvcc has another optimiser, with faults of its own.
if(PIVLET_SIMULATES_BLACKWELL)
  set(parts "batches(solve | inverse, strided | row_major)" "batches(solve, fused_views)")
  set(more_parts "batches((${lu} | ${cholesky}) & ~(solve | inverse), strided)")
  set(on_blackwell GPU ARCHITECTURE 120)
  pivlet_add_backend(blackwell float ${on_blackwell} TYPE float PARTS ${parts}
    "batches(solve, vectors | row_major | unchecked)")
  pivlet_add_backend(blackwell more_float SET everything ${on_blackwell} TYPE float
    PARTS ${more_parts} "batches(${accepted}, strided, 8, 9)")
  pivlet_add_backend(blackwell double SET everything ${on_blackwell} TYPE double
    PARTS ${parts} ${more_parts})
  # With the shared memory of an RTX 50, and for the blocks that of a B200.
  pivlet_add_test(blackwell_tests SET wide GPU ENVIRONMENT PIVLET_SIMULATOR_SHARED_BYTES=101376
    LIBRARIES ${on_families} lu_fused device_memory ${blackwell_backends})
  pivlet_add_test(blackwell_blocks_tests SET wide GPU
    LIBRARIES harness lu_checked_blocks device_memory ${blackwell_backends})
else()
  pivlet_skip_test(blackwell_tests "it needs the simulator, and nvcc 12.8 or later")
endif()
