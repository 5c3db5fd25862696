#pragma once

#include <cstdint>
#include <klaunch/klaunch.hpp>
#include <optional>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/sampling/clock_match.hpp"
#include "bench/harness/system/clock.hpp"

namespace launchbench {

inline std::int64_t in_nanoseconds(host_clock::time_point moment) {
  return std::chrono::nanoseconds(moment.time_since_epoch()).count();
}

/// Asks the GPU for its time, through a kernel that answers in mapped memory.
class gpu_clock {
 public:
  explicit gpu_clock(const launch_site& site);

  /// Starts and ends with an idle stream. Throws skip where a kernel cannot run beside the host.
  clock_match match();

  /// The step in which the GPU's timer advances, as the last match() found it.
  [[nodiscard]] std::int64_t tick_ns() const { return mail_.data()->tick_ns; }

  struct mailbox {
    alignas(128) unsigned asked;
    alignas(128) std::int64_t answer_ns;
    std::int64_t tick_ns;
  };

 private:
  std::optional<clock_match> try_match();

  const klaunch::stream& stream_;
  klaunch::mapped_buffer<mailbox> mail_;
  klaunch::kernel::handle<void(volatile mailbox*)> answer_;
};

}  // namespace launchbench
