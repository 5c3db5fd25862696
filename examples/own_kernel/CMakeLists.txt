cmake_minimum_required(VERSION 3.25)
project(own_kernel LANGUAGES CXX CUDA)

if(NOT TARGET launchbench::bench)
  find_package(launchbench REQUIRED COMPONENTS bench)
endif()

add_executable(bench-saxpy saxpy.cu)
target_link_libraries(bench-saxpy PRIVATE launchbench::bench)

add_executable(bench-cub cub_sort.cu)
target_link_libraries(bench-cub PRIVATE launchbench::bench)

option(WITH_CUBLAS "Build the example that needs cuBLAS" ON)
if(WITH_CUBLAS)
  add_executable(bench-cublas cublas_layer.cpp)
  target_link_libraries(bench-cublas PRIVATE launchbench::bench CUDA::cublas)
endif()
