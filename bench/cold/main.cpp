// launchbench-cold DEVICE IMAGE: the `cold` study's fresh process. It times each step up to its
// second launch, and prints one line of JSON.
#include <unistd.h>

#include <iostream>
#include <klaunch/klaunch.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "bench/harness/clock.hpp"
#include "kernels/reference.hpp"

namespace {

using json = nlohmann::json;
using launchbench::host_clock;

constexpr unsigned time_out_seconds = 120;
constexpr unsigned amount = 7;

json start_up(int ordinal, const std::string& image) {
  json phases;
  double total_ns = 0;
  const auto phase = [&](const char* name, const auto& work) {
    const auto start = host_clock::now();
    auto result = work();
    const double ns = launchbench::nanoseconds_between(start, host_clock::now());
    phases[name] = ns;
    total_ns += ns;
    return result;
  };

  phase("driver_ns", klaunch::device::count);
  const auto device = phase("context_ns", [&] { return klaunch::device::get(ordinal); });
  const klaunch::context_scope current(device);
  // Mapped memory, so that no copy or fill uses the GPU before the first launch.
  const klaunch::stream stream(device);
  klaunch::mapped_buffer<unsigned long long> counter(device, 1);
  *counter.data() = 0;

  const auto module = phase("load_ns", [&] { return klaunch::module::load(device, image); });
  const auto count = phase("lookup_ns", [&] {
    return module.kernel<void(unsigned long long*, unsigned)>("launchbench_count");
  });
  const auto round_trip = [&] {
    const double call_ns = launchbench::nanoseconds_for(
        [&] { klaunch::launch(stream, {1, 32}, count, counter.data(), amount); });
    stream.synchronize();
    return call_ns;
  };
  const double call_ns = phase("first_launch_ns", round_trip);
  phases["second_launch_ns"] = launchbench::nanoseconds_for(round_trip);

  const std::string difference = launchbench::kernels::counter_mismatch(*counter.data(), amount, 2);
  if (!difference.empty()) return {{"error", "validation of count failed: " + difference}};
  return {{"total_ns", total_ns}, {"call_ns", call_ns}, {"phases", phases}};
}

bool is_beyond_this_machine(const klaunch::error& cause) {
  switch (cause.code()) {
    case CUDA_ERROR_NO_DEVICE:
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

json answer(const char* ordinal, const char* image) {
  try {
    return start_up(std::stoi(ordinal), image);
  } catch (const klaunch::error& cause) {
    return {{is_beyond_this_machine(cause) ? "skip" : "error", cause.what()}};
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: launchbench-cold DEVICE IMAGE");
  alarm(time_out_seconds);
  std::cout << '\n' << answer(argv[1], argv[2]).dump(-1, ' ', true, json::error_handler_t::replace)
            << '\n';
  return 0;
} catch (const std::exception& cause) {
  std::cerr << "launchbench-cold: " << cause.what() << '\n';
  return 2;
}
