// Places the GPU's timer on the host's clock, with a bound on the error.
#pragma once

#include <cstdint>
#include <vector>

namespace launchbench {

/// The GPU read its timer at some moment between two readings of the host's clock.
struct ping {
  std::int64_t sent_ns;
  std::int64_t gpu_ns;
  std::int64_t answered_ns;
};

/// Where the GPU's time less the host's must lie.
class clock_match {
 public:
  /// From one or more pings. The timer shows the start of a tick of `tick_ns`.
  clock_match(const std::vector<ping>& pings, std::int64_t tick_ns);

  /// Holds for the whole time between the two, however the clocks drift apart.
  [[nodiscard]] clock_match spanning(const clock_match& later) const;

  /// How long after `host_ns` the timer showed `gpu_ns`.
  [[nodiscard]] double since(std::int64_t host_ns, std::int64_t gpu_ns) const;
  /// The most by which since() can be wrong, either way.
  [[nodiscard]] double error_ns() const;

 private:
  std::int64_t least_;
  std::int64_t most_;
  std::int64_t tick_ns_;
};

}  // namespace launchbench
