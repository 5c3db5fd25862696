#include "bench/harness/sampling/watchdog.hpp"

#include <utility>

namespace launchbench {

watchdog::watchdog(seconds limit) : limit_(limit) {}

watchdog::~watchdog() {
  {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void watchdog::watch(const std::function<void()>& work, const std::function<void()>& overrun) {
  arm(&overrun);
  try {
    work();
  } catch (...) {
    arm(nullptr);
    throw;
  }
  arm(nullptr);
}

void watchdog::arm(const std::function<void()>* overrun) {
  const std::lock_guard lock(mutex_);
  overrun_ = overrun;
  armed_at_ = host_clock::now();
}

// It polls, so that arming costs the measuring thread no system call.
void watchdog::patrol() {
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, limit_ / 8, [&] { return has_ended_; })) {
    if (overrun_ != nullptr && host_clock::now() - armed_at_ > limit_)
      (*std::exchange(overrun_, nullptr))();
  }
}

}  // namespace launchbench
