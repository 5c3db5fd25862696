#include "bench/harness/sampling/gate.hpp"

namespace launchbench {
namespace {

__global__ void wait_at_gate(volatile gate::flags* flags, std::uint64_t time_out_ns) {
  const auto start = klaunch::global_timer_ns();
  while (flags->open == 0) {
    if (klaunch::global_timer_ns() - start > time_out_ns) {
      flags->timed_out = 1;
      return;
    }
  }
}

}  // namespace

gate::gate(const launch_site& site, std::chrono::nanoseconds time_out)
    : stream_(site.stream),
      time_out_ns_(static_cast<std::uint64_t>(time_out.count())),
      flags_(site.device, 1),
      wait_(klaunch::kernel::get(site.device, wait_at_gate)) {}

void gate::close() {
  volatile flags* shared = flags_.data();
  shared->open = 0;
  shared->timed_out = 0;
  klaunch::launch(stream_, {1, 1}, wait_, shared, time_out_ns_);
}

void gate::open() noexcept {
  volatile flags* shared = flags_.data();
  shared->open = 1;
}

bool gate::has_timed_out() const {
  const volatile flags* shared = flags_.data();
  return shared->timed_out != 0;
}

bool gate::held() {
  stream_.synchronize();
  return !has_timed_out();
}

}  // namespace launchbench
