# launchbench_list(<kind> <extension> <name>...)
#
# Writes generated/<kind>.hpp, which includes each <name>.<extension> and lists the classes in the
# macro LAUNCHBENCH_<KIND>. So a new suite, path or kernel takes one line in a CMakeLists.txt.
function(launchbench_list kind extension)
  set(folder bench/${kind})
  if(kind STREQUAL "kernels")
    set(folder kernels)
  endif()
  set(includes "")
  foreach(name IN LISTS ARGN)
    string(APPEND includes "#include \"${folder}/${name}.${extension}\"\n")
  endforeach()
  list(TRANSFORM ARGN PREPEND "launchbench::${kind}::" OUTPUT_VARIABLE classes)
  list(JOIN classes ", " classes)
  string(TOUPPER ${kind} macro)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${kind}.hpp
    CONTENT "#pragma once\n@includes@#define LAUNCHBENCH_@macro@ @classes@\n" @ONLY)
endfunction()

# launchbench_add_studies(<target> <source>...)
#
# Builds the sources in bench/studies as a library. Each defines a function of its own name, and
# generated/studies.hpp gathers them in all_studies().
function(launchbench_add_studies target)
  list(TRANSFORM ARGN PREPEND studies/ OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${sources})
  list(TRANSFORM ARGN REPLACE "\\..*" "()" OUTPUT_VARIABLE calls)
  list(JOIN calls ", " calls)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/studies.hpp CONTENT [[
#pragma once
#include "bench/harness/cases/catalog.hpp"
namespace launchbench::studies {
study @calls@;
inline std::vector<study> all_studies() { return {@calls@}; }
}
]] @ONLY)
endfunction()
