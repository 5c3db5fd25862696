include(GoogleTest)
include_directories(${PROJECT_SOURCE_DIR})

add_library(stand_in STATIC support/stand_in.cpp)
target_link_libraries(stand_in PUBLIC klaunch)
set_target_properties(stand_in PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(test_kernels STATIC lib/gpu/step_kernels.cu lib/gpu/test_kernels.cu)
target_link_libraries(test_kernels PUBLIC klaunch)
launchbench_add_images(test_images lib/gpu/test_kernels.cu test_kernels fatbin cubin ptx)
block()
  set(LAUNCHBENCH_CUBIN_ARCHITECTURE 75)
  launchbench_add_images(other_test_images lib/gpu/test_kernels.cu test_kernels.other cubin)
endblock()

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE stand_in GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE
    CUBIN_ARCHITECTURE=${LAUNCHBENCH_CUBIN_ARCHITECTURE})
  add_dependencies(${name} test_images other_test_images)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "-gpu_*")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER "gpu_*"
    PROPERTIES RESOURCE_LOCK gpu)
endfunction()

add_test_program(test-klaunch
  lib/buffer_test.cpp
  lib/context_test.cpp
  lib/debug_build_test.cpp
  lib/device_test.cpp
  lib/faults_test.cpp
  lib/graph_test.cpp
  lib/launch_test.cpp
  lib/module_test.cpp
  lib/partition_test.cpp
  lib/per_thread_stream.cpp
  lib/replay_branches_test.cpp
  lib/replay_call_test.cpp
  lib/replay_parity_test.cpp
  lib/replay_shapes_test.cpp
  lib/replay_test.cpp
  lib/stream_test.cpp
  lib/support_test.cpp
  support/allocations.cpp)
set_source_files_properties(lib/debug_build_test.cpp PROPERTIES COMPILE_OPTIONS "-O0;-UNDEBUG")

add_test_program(test-klaunch-span lib/span_test.cpp)
target_compile_features(test-klaunch-span PRIVATE cxx_std_20)

add_test_program(test-klaunch-gpu
  lib/gpu/features_test.cu
  lib/gpu/functor_test.cu
  lib/gpu/graph_test.cpp
  lib/gpu/launch_test.cpp
  lib/gpu/module_test.cpp
  lib/gpu/partition_test.cu
  lib/gpu/per_thread_test.cu
  lib/gpu/refusal_test.cpp
  lib/gpu/replay_branches_test.cu
  lib/gpu/replay_kernels_test.cu
  lib/gpu/replay_memory_test.cpp
  lib/gpu/replay_test.cu
  lib/lifetime_test.cpp
  lib/graph_player.cpp
  lib/graph_script.cpp
  lib/random_steps.cpp
  lib/replay_property_test.cpp
  lib/stream_use_test.cpp)
set_source_files_properties(lib/gpu/functor_test.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
set_source_files_properties(lib/gpu/per_thread_test.cu PROPERTIES
  COMPILE_OPTIONS --default-stream=per-thread)
target_link_libraries(test-klaunch-gpu PRIVATE test_kernels)

if(has_cublas)
  add_test_program(test-klaunch-cublas lib/gpu/cublas_test.cpp)
  target_link_libraries(test-klaunch-cublas PRIVATE CUDA::cublas)
endif()

add_test_program(test-harness
  bench_python/census_test.cpp
  bench_python/driver_calls_test.cpp
  bench_python/parts_test.cpp
  harness/cases/axes_test.cpp
  harness/cases/sample_test.cpp
  harness/machine/anonymity_test.cpp
  harness/machine/host_load_test.cpp
  harness/output/result_file_test.cpp
  harness/sampling/clock_match_test.cpp
  harness/sampling/delay_test.cpp
  harness/sampling/gate_test.cpp
  harness/sampling/interleave_test.cpp
  harness/sampling/rounds_test.cpp
  harness/system/child_process_test.cpp
  harness/system/pinning_test.cpp
  studies/topology_test.cpp
  user/buffers_test.cpp
  user/raw_calls_test.cpp
  user/text_test.cpp)
target_link_libraries(test-harness PRIVATE launchbench_bench launchbench_harness test_kernels)
# The whole library would need Python's interpreter.
target_sources(test-harness PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:launchbench_callables>,INCLUDE,/(burst|census|driver_calls|parts|streams)[.]cpp>")
# Not __has_include, which would find another toolkit's in the system's folders.
find_file(TOOLKIT_CUPTI_HEADER cupti.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(TOOLKIT_CUPTI_HEADER)
  set_source_files_properties(bench_python/driver_calls_test.cpp PROPERTIES
    COMPILE_DEFINITIONS HAS_CUPTI_HEADERS)
endif()

# AddressSanitizer watches the files that keep pointers into a run. These objects take the place of
# the library's own, so nothing else is built twice.
add_test_program(test-second-run
  user/second_run_test.cpp
  ../bench/harness/output/publish.cpp)
target_link_libraries(test-second-run PRIVATE launchbench_bench launchbench_harness
  benchmark::benchmark nlohmann_json::nlohmann_json)
target_link_options(test-second-run PRIVATE
  LINKER:--wrap=_ZN9benchmark28CreateDefaultDisplayReporterEv)
include(CheckCXXSourceCompiles)
block()
  set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
  # Before GCC 14, a position-independent program can land on the sanitizer's own memory.
  set(CMAKE_REQUIRED_LINK_OPTIONS -fsanitize=address -no-pie)
  check_cxx_source_compiles("#include <sanitizer/asan_interface.h>\nint main() {}"
    LAUNCHBENCH_HAS_ASAN)
  if(LAUNCHBENCH_HAS_ASAN)
    # Optimised and instrumented, GCC warns of uninitialised values inside its own headers.
    target_compile_options(test-second-run PRIVATE ${CMAKE_REQUIRED_FLAGS} -O0)
    target_link_options(test-second-run PRIVATE ${CMAKE_REQUIRED_LINK_OPTIONS})
    target_compile_definitions(test-second-run PRIVATE HAS_ASAN)
  endif()
endblock()

# The Python tests drive these.
add_executable(test-program support/test_program.cu)
target_link_libraries(test-program PRIVATE launchbench_studies stand_in)
add_executable(test-subjects support/test_subjects.cu)
target_link_libraries(test-subjects PRIVATE launchbench::bench stand_in)
block()
  if(NOT has_cublas)
    set(WITH_CUBLAS OFF)
  endif()
  add_subdirectory(../examples/own_kernel own_kernel)
endblock()
add_library(nvtx_recorder MODULE support/nvtx_recorder.cpp)
target_link_libraries(nvtx_recorder PRIVATE CUDA::toolkit)
set_target_properties(nvtx_recorder PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
# In a folder of its own, so that only a test that asks for it finds it.
add_library(nvml_stand_in MODULE support/nvml_stand_in.cpp)
set_target_properties(nvml_stand_in PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/nvml_stand_in)

add_subdirectory(bench_python)
add_subdirectory(lib/compile)
add_subdirectory(programs)
add_subdirectory(exec)
