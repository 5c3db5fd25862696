// The main() of a fresh process. bench/harness/sampling/fresh_process.hpp is the other end.
#pragma once

#include <unistd.h>

#include <iostream>
#include <klaunch/error.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace launchbench {

inline bool is_beyond_this_machine(const klaunch::error& cause) {
  switch (cause.code()) {
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:  // The parent holds a GPU in exclusive mode.
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return true;
    default:
      return false;
  }
}

/// Prints one line of JSON: the figures from `measure(arguments)`, or a "skip" or an "error".
template <class Measure>
int answer_parent(int argc, char** argv, const Measure& measure) try {
  constexpr unsigned time_out_seconds = 300;
  alarm(time_out_seconds);
  nlohmann::json answer;
  try {
    answer["figures"] = measure(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const klaunch::error& cause) {
    answer = {{is_beyond_this_machine(cause) ? "skip" : "error", cause.what()}};
  } catch (const std::runtime_error& cause) {
    answer = {{"error", cause.what()}};
  }
  std::cout << '\n' << answer.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) << '\n';
  return 0;
} catch (const std::exception& cause) {
  std::cerr << "this program is for launchbench-run to start: " << cause.what() << '\n';
  return 2;
}

}  // namespace launchbench
