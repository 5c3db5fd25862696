#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "bench/harness/system/clock.hpp"

namespace launchbench {

/// Notices work that does not return. No CUDA call can stop a kernel; only the process's end does.
class watchdog {
 public:
  /// Make it before the measuring thread is pinned, or it shares that core.
  explicit watchdog(seconds limit);
  ~watchdog();
  watchdog(const watchdog&) = delete;
  watchdog& operator=(const watchdog&) = delete;

  /// Calls `work`. Past the limit, another thread calls `overrun`, and this call waits for it.
  void watch(const std::function<void()>& work, const std::function<void()>& overrun);

 private:
  void arm(const std::function<void()>* overrun);
  void patrol();

  seconds limit_;
  std::mutex mutex_;
  std::condition_variable ending_;
  bool has_ended_ = false;
  const std::function<void()>* overrun_ = nullptr;
  host_clock::time_point armed_at_;
  std::thread thread_{&watchdog::patrol, this};
};

}  // namespace launchbench
