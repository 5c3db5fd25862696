# The library behind `launchbench.bench`. See docs/architecture.md.
add_library(launchbench_callables OBJECT
  answer.cpp
  burst.cpp
  callable_rounds.cpp
  captures.cpp
  census.cpp
  driver_calls.cpp
  driver_watch.cpp
  entry.cpp
  floor.cu
  interpreter.cpp
  parts.cpp
  paths.cpp
  preparation.cpp
  session.cpp
  streams.cpp
  substitutes.cpp)
set_target_properties(launchbench_callables PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(launchbench_callables PUBLIC
  launchbench_bench launchbench_harness launchbench_kernels nlohmann_json::nlohmann_json)

function(launchbench_add_python_library target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE launchbench_callables)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    LINK_DEPENDS ${exports})
  # It calls nothing of Google Benchmark's, and its CUDA runtime must not meet a framework's.
  target_link_options(${target} PRIVATE
    LINKER:--as-needed "SHELL:-Xlinker \"--version-script=${exports}\"")
  if(LAUNCHBENCH_HAS_STATIC_LIBSTDCXX)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

launchbench_add_python_library(launchbench-python)
