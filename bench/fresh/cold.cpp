// launchbench-cold DEVICE IMAGE: times each step of a process up to its second launch.
#include <klaunch/klaunch.hpp>
#include <map>

#include "bench/fresh/answer.hpp"
#include "bench/harness/system/clock.hpp"
#include "bench/harness/system/errors.hpp"
#include "kernels/reference.hpp"

namespace {

using launchbench::host_clock;

constexpr unsigned amount = 7;

std::map<std::string, double> start_up(int ordinal, const std::string& image) {
  std::map<std::string, double> phases;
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

  launchbench::require_valid("count",
                             launchbench::kernels::counter_mismatch(*counter.data(), amount, 2));
  phases.insert({{"total_ns", total_ns}, {"call_ns", call_ns}});
  return phases;
}

}  // namespace

int main(int argc, char** argv) {
  return launchbench::answer_parent(argc, argv, [](const auto& arguments) {
    return start_up(std::stoi(arguments.at(0)), arguments.at(1));
  });
}
