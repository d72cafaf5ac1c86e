# The same tests on the CPU side as other people build it: other SIMD widths, flags and compilers.
include(CheckCXXSourceRuns)

set(variant_sources backends/cpu.cpp backends/host_by_value.cpp)

# `options` are the compiler's; the rest goes to pivlet_add_test.
function(pivlet_add_variant_test name options)
  if(NOT "-ffast-math" IN_LIST options)
    pivlet_add_test(${name}_tests ${ARGN})
    return()
  endif()
  # The compiler may now round scalar and SIMD code differently. Within a batch, the bits hold.
  pivlet_add_test(${name}_tests ${ARGN}
    ARGUMENTS "--test-case-exclude=*by value gives the same bits*")
  target_link_options(${name}_tests PRIVATE -ffast-math)  # Flushes subnormal numbers to zero.
endfunction()

function(pivlet_add_cpu_variant name)
  pivlet_add_backend(${name}_backend SOURCES ${variant_sources}
    OPTIONS -DPIVLET_TEST_VARIANT ${ARGN})
  pivlet_add_variant_test(${name} "${ARGN}" LIBRARIES ${shared_tests} ${name}_backend)
endfunction()

# Compiles sources with a compiler that is not the project's, and lists the objects in `result`.
function(pivlet_compile_with name result)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMMAND;SOURCES")
  set(objects "")
  foreach(source ${arg_SOURCES})
    get_filename_component(stem ${source} NAME_WE)
    get_filename_component(source ${source} ABSOLUTE)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}_${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMAND ${arg_COMMAND} -std=c++17 -fPIC ${PIVLET_WARNINGS} -Wpedantic
        -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}
        -MD -MF ${object}.d -c ${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

function(pivlet_add_clang_variant name)
  if(NOT PIVLET_CLANG)
    pivlet_skip_test(${name}_tests "there is no clang++")
    return()
  endif()
  pivlet_compile_with(${name} objects SOURCES ${variant_sources}
    COMMAND ${PIVLET_CLANG} -O2 -DPIVLET_TEST_VARIANT -Wno-sign-conversion ${ARGN})
  pivlet_add_variant_test(${name} "${ARGN}" SOURCES ${objects} LIBRARIES ${shared_tests})
endfunction()

set(widest "")
set(widths "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # cpu_tests has the default width, SSE2.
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

pivlet_add_cpu_variant(fast_math -O2 -ffast-math ${widest})
pivlet_add_test_objects(fast_math_reciprocal host/reciprocal_test.cpp)
target_compile_options(fast_math_reciprocal PRIVATE -ffast-math ${widest})
target_link_libraries(fast_math_tests PRIVATE fast_math_reciprocal)

if(NOT PIVLET_TEST_EVERYTHING)
  return()
endif()

foreach(width ${widths})
  pivlet_add_cpu_variant(${width} -O2 ${${width}_options})
endforeach()
pivlet_add_clang_variant(clang_fast_math -ffast-math ${widest})
pivlet_add_cpu_variant(scalar_no_exceptions -O2 -DPIVLET_NO_SIMD -fno-exceptions -fno-rtti)
pivlet_add_clang_variant(clang ${widest})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_program(PIVLET_ARM_COMPILER aarch64-linux-gnu-g++)
  find_program(PIVLET_ARM_EMULATOR NAMES qemu-aarch64 qemu-aarch64-static)
  if(PIVLET_ARM_COMPILER AND PIVLET_ARM_EMULATOR)
    # Searched last, since it may be the folder of this machine's own C library.
    get_target_property(doctest_folder doctest::doctest INTERFACE_INCLUDE_DIRECTORIES)
    set(compile ${PIVLET_ARM_COMPILER} -Wno-psabi -idirafter ${doctest_folder})
    pivlet_compile_with(neon backend COMMAND ${compile} -O2 -DPIVLET_TEST_VARIANT
      SOURCES ${variant_sources})
    pivlet_compile_with(neon logic COMMAND ${compile} -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
      SOURCES main.cpp ${support_sources} host/emulated_test.cpp)
    add_custom_command(OUTPUT neon_tests DEPENDS ${backend} ${logic} VERBATIM
      COMMAND ${PIVLET_ARM_COMPILER} -static -pthread ${backend} ${logic} -o neon_tests)
    add_custom_target(neon_program ALL DEPENDS neon_tests)
    add_test(NAME neon_tests COMMAND ${PIVLET_ARM_EMULATOR} neon_tests)
  else()
    pivlet_skip_test(neon_tests "it needs aarch64-linux-gnu-g++ and qemu-aarch64")
  endif()
endif()
