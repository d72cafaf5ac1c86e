include(${PROJECT_SOURCE_DIR}/cmake/untimed.cmake)

# What the programs share.
add_library(pivlet_example_support STATIC
  support/backend.cpp
  support/command_line.cpp
  support/program.cpp
  support/progress_bar.cpp
  support/report.cpp)
target_include_directories(pivlet_example_support PUBLIC .)
target_link_libraries(pivlet_example_support
  PUBLIC pivlet::pivlet pivlet_example_io
  PRIVATE CLI11::CLI11 $<TARGET_NAME_IF_EXISTS:indicators::indicators>)
target_compile_definitions(pivlet_example_support
  PUBLIC PIVLET_EXAMPLES_WITH_CUDA=$<BOOL:${PIVLET_HAS_CUDA}>
  PRIVATE PIVLET_EXAMPLES_WITH_INDICATORS=$<TARGET_EXISTS:indicators::indicators>)
pivlet_configure_target(pivlet_example_support)
pivlet_build_quickly(pivlet_example_support -O0)  # CLI11 is slow to optimise, and runs once.

# invert_mpi shares these calls with invert_cameras.
add_library(pivlet_example_inverse STATIC cameras/inverse_cpu.cpp)
target_link_libraries(pivlet_example_inverse PUBLIC pivlet_example_support)
pivlet_configure_target(pivlet_example_inverse)

pivlet_add_example(invert_cameras
  cameras/invert_cameras.cpp
  cameras/camera.cpp
  cameras/framing.cpp
  cameras/panel.cpp
  cameras/plot.cpp
  cameras/scene.cpp
  cameras/svg.cpp
  cameras/trajectory.cpp)
target_link_libraries(invert_cameras PRIVATE pivlet_example_inverse)
pivlet_build_quickly(invert_cameras -O1)

pivlet_add_example(solve_systems
  systems/solve_systems.cpp systems/pairing.cpp systems/solve_cpu.cpp)
pivlet_add_example(orient_surfels surfels/orient_surfels.cpp surfels/orient_cpu.cpp)
pivlet_add_example(integrate_chemistry chemistry/reference.cpp)
pivlet_add_example(estimate_normals points/neighbors.cpp)
target_link_libraries(estimate_normals PRIVATE nanoflann::nanoflann)
pivlet_add_example(triangulate_points
  points/triangulate_points.cpp cameras/camera.cpp cameras/trajectory.cpp)
foreach(program invert_cameras solve_systems orient_surfels integrate_chemistry estimate_normals
    triangulate_points)
  target_link_libraries(${program} PRIVATE pivlet_example_support)
endforeach()

if(PIVLET_HAS_CUDA)
  target_sources(pivlet_example_inverse PRIVATE cameras/inverse_gpu.cu)
  target_sources(solve_systems PRIVATE systems/solve_gpu.cu)
  target_sources(orient_surfels PRIVATE surfels/orient_gpu.cu)
  target_sources(integrate_chemistry PRIVATE chemistry/integrate_chemistry.cu)
  target_sources(estimate_normals PRIVATE points/estimate_normals.cu)
  target_link_libraries(pivlet_example_support PRIVATE CUDA::cudart)
else()
  # Less their kernels, these examples are plain C++.
  foreach(source chemistry/integrate_chemistry points/estimate_normals)
    cmake_path(GET source FILENAME program)
    set(as_cpp ${CMAKE_CURRENT_BINARY_DIR}/${program}.cpp)
    file(CONFIGURE OUTPUT ${as_cpp} CONTENT "#include \"${source}.cu\"\n")
    target_sources(${program} PRIVATE ${as_cpp})
  endforeach()
endif()

add_subdirectory(mpi)
