include(FetchContent)

option(LAUNCHBENCH_FETCH "Download missing C++ libraries into the build folder" ON)

set(unpacked ${PROJECT_BINARY_DIR}/unpacked)
list(APPEND CMAKE_PREFIX_PATH ${unpacked}/usr)

# launchbench_require(<package> <oldest version> DEBIAN <package>... GIT <url> TAG <tag>)
#
# Takes the installed library, and touches the network only if there is none. Then the
# distribution's own package comes first, since many clusters reach a mirror and nothing else.
function(launchbench_require package version)
  cmake_parse_arguments(PARSE_ARGV 2 from "" "GIT;TAG" "DEBIAN")
  find_package(${package} ${version} CONFIG QUIET)
  if(NOT ${package}_FOUND AND NOT LAUNCHBENCH_FETCH)
    list(JOIN from_DEBIAN " " names)
    message(FATAL_ERROR "${package} ${version} or later is missing (Debian, Ubuntu: ${names})")
  endif()

  string(TOUPPER ${package} upper)
  find_program(APT_GET apt-get)
  if(NOT ${package}_FOUND AND APT_GET AND NOT FETCHCONTENT_SOURCE_DIR_${upper}
     AND NOT package IN_LIST LAUNCHBENCH_TRIED_DEBIAN)
    message(STATUS "${package} is missing: unpacking the distribution's package")
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/support/unpack-debs ${unpacked} ${from_DEBIAN}
      RESULT_VARIABLE status)
    if(status EQUAL 0)
      set(LAUNCHBENCH_TRIED_DEBIAN ${LAUNCHBENCH_TRIED_DEBIAN} ${package} CACHE INTERNAL "")
    endif()
    find_package(${package} ${version} CONFIG QUIET)
  endif()

  if(NOT ${package}_FOUND)
    message(STATUS "${package} is missing: building ${from_TAG} from source")
    FetchContent_Declare(${package} GIT_REPOSITORY ${from_GIT} GIT_TAG ${from_TAG} GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(${package})
  endif()
endfunction()

set(BENCHMARK_ENABLE_TESTING OFF)
# If it is built here, the installed harness needs it beside itself.
set(BENCHMARK_ENABLE_INSTALL ${LAUNCHBENCH_INSTALL})
set(BENCHMARK_ENABLE_WERROR OFF)
set(INSTALL_GTEST OFF)

launchbench_require(benchmark 1.7.1 DEBIAN libbenchmark-dev
  GIT https://github.com/google/benchmark.git TAG v1.9.1)
launchbench_require(nlohmann_json 3.10 DEBIAN nlohmann-json3-dev
  GIT https://github.com/nlohmann/json.git TAG v3.11.3)
launchbench_require(CLI11 2.1 DEBIAN libcli11-dev
  GIT https://github.com/CLIUtils/CLI11.git TAG v2.4.2)
if(LAUNCHBENCH_BUILD_TESTS)
  launchbench_require(GTest 1.11 DEBIAN libgtest-dev libgmock-dev
    GIT https://github.com/google/googletest.git TAG v1.15.2)
endif()

# Debian packages parts of the toolkit apart from it.
function(launchbench_require_toolkit_header header)
  string(MAKE_C_IDENTIFIER LAUNCHBENCH_${header} folder)
  # Not the default places, which can lead to another toolkit.
  set(places PATHS ${CUDAToolkit_INCLUDE_DIRS} /usr/include ${unpacked}/usr/include
    PATH_SUFFIXES cccl NO_DEFAULT_PATH)
  find_path(${folder} ${header} ${places})
  if(NOT ${folder} AND LAUNCHBENCH_FETCH)
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/support/unpack-debs ${unpacked} ${ARGN})
    find_path(${folder} ${header} ${places})
  endif()
  if(NOT ${folder})
    message(FATAL_ERROR "This CUDA Toolkit has no <${header}> (Debian, Ubuntu: ${ARGN})")
  elseif(${folder} STREQUAL "${unpacked}/usr/include")
    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -isystem \"${${folder}}\"" PARENT_SCOPE)
  endif()
endfunction()

launchbench_require_toolkit_header(cuda/std/type_traits libcu++-dev)
if(LAUNCHBENCH_BUILD_TESTS)
  launchbench_require_toolkit_header(cub/cub.cuh libcub-dev libthrust-dev)
endif()
