if(has_cublas)
  set(with_cublas library_calls.cu)
endif()

foreach(source IN ITEMS
    axpy.cu
    cluster.cu
    contexts.cu
    cooperative.cu
    decoder.cu
    dependent_launch.cu
    functor.cu
    graph.cu
    heat.cu
    ${with_cublas}
    replay.cu
    rotate.cpp
    solver.cu
    while_loop.cu)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE launchbench::klaunch)
  add_test(NAME gpu_example.${name} COMMAND example-${name})
  set_tests_properties(gpu_example.${name} PROPERTIES SKIP_RETURN_CODE 3 RESOURCE_LOCK gpu)
endforeach()

if(has_cublas)
  target_link_libraries(example-library_calls PRIVATE CUDA::cublas)
endif()
target_compile_options(example-functor PRIVATE --extended-lambda)
launchbench_add_images(rotate_images rotate_kernel.cu rotate fatbin)
add_dependencies(example-rotate rotate_images)
