// What the CUDA programs share: owners of CUDA's handles, and `time [REMEDY]` and `trace`.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace blind {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <auto Release>
struct releaser {
  template <class T>
  void operator()(T* handle) const noexcept {
    const cudaError_t status = Release(handle);
    if (status != cudaSuccess) std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  }
};

template <class T>
using device_array = std::unique_ptr<T, releaser<cudaFree>>;
template <class T>
using pinned_array = std::unique_ptr<T, releaser<cudaFreeHost>>;
using owned_stream = std::unique_ptr<CUstream_st, releaser<cudaStreamDestroy>>;
using owned_event = std::unique_ptr<CUevent_st, releaser<cudaEventDestroy>>;
using owned_graph = std::unique_ptr<CUgraph_st, releaser<cudaGraphDestroy>>;
using owned_executable = std::unique_ptr<CUgraphExec_st, releaser<cudaGraphExecDestroy>>;

template <class T>
device_array<T> make_zeros(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  device_array<T> array{data};
  check(cudaMemset(data, 0, count * sizeof(T)));
  check(cudaDeviceSynchronize());  // Non-blocking streams would not wait for the memset.
  return array;
}

template <class T>
pinned_array<T> make_pinned(std::size_t count) {
  T* data = nullptr;
  check(cudaMallocHost(&data, count * sizeof(T)));
  return pinned_array<T>{data};
}

inline owned_stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return owned_stream{stream};
}

inline owned_event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return owned_event{event};
}

// Records `step`, and does not run it.
template <class Step>
owned_executable capture(cudaStream_t stream, const Step& step) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  step();
  check(cudaStreamEndCapture(stream, &graph));
  const owned_graph owner{graph};
  check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  return owned_executable{executable};
}

template <class Program>
void time_rounds(Program& program) {
  constexpr int rounds = 7;
  program.run(Program::round_steps);
  check(cudaDeviceSynchronize());
  std::vector<double> rounds_us(rounds);
  for (double& step_us : rounds_us) {
    const auto start = std::chrono::steady_clock::now();
    program.run(Program::round_steps);
    check(cudaDeviceSynchronize());
    const auto elapsed = std::chrono::steady_clock::now() - start;
    step_us = std::chrono::duration<double, std::micro>(elapsed).count() / Program::round_steps;
  }
  std::string listed;
  for (const double step_us : rounds_us) {
    listed += (listed.empty() ? "" : ", ") + std::to_string(step_us);
  }
  std::sort(rounds_us.begin(), rounds_us.end());
  std::printf("{\"step_us\": %f, \"rounds_us\": [%s], \"checksum\": %.12e}\n",
              rounds_us[rounds / 2], listed.c_str(), program.checksum());
}

template <class Program>
void trace_steps(Program& program) {
  constexpr int warm_up_steps = 5;
  for (const int steps : {warm_up_steps, Program::trace_steps}) {
    program.run(steps);
    check(cudaDeviceSynchronize());
  }
  std::printf("{\"steps\": %d, \"warm_up_steps\": %d}\n", Program::trace_steps, warm_up_steps);
}

// A Program is made from a remedy's name, which is empty for none.
template <class Program>
int drive(int argc, char** argv, const std::vector<std::string>& remedies) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const std::string remedy = argc > 2 ? argv[2] : "";
  const bool understood = (mode == "time" && argc <= 3) || (mode == "trace" && argc == 2);
  if (!understood) {
    std::fprintf(stderr, "usage: %s time [REMEDY] | trace\n", argv[0]);
    return 2;
  }
  if (argc == 3 && std::find(remedies.begin(), remedies.end(), remedy) == remedies.end()) {
    std::fprintf(stderr, "unknown remedy: %s\n", remedy.c_str());
    return 2;
  }
  try {
    Program program{remedy};
    if (mode == "time") {
      time_rounds(program);
    } else {
      trace_steps(program);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}

}  // namespace blind
