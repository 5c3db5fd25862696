#include "bench/harness/sampling/clock_match.hpp"

#include <algorithm>
#include <limits>

namespace launchbench {

clock_match::clock_match(const std::vector<ping>& pings, std::int64_t tick_ns)
    : least_(std::numeric_limits<std::int64_t>::min()),
      most_(std::numeric_limits<std::int64_t>::max()),
      tick_ns_(tick_ns) {
  for (const ping& each : pings) {
    least_ = std::max(least_, each.gpu_ns - each.answered_ns);
    most_ = std::min(most_, each.gpu_ns + tick_ns - each.sent_ns);
  }
  // The bounds cross if a clock was set meanwhile.
  if (least_ > most_) std::swap(least_, most_);
}

clock_match clock_match::spanning(const clock_match& later) const {
  clock_match both = *this;
  both.least_ = std::min(least_, later.least_);
  both.most_ = std::max(most_, later.most_);
  return both;
}

double clock_match::since(std::int64_t host_ns, std::int64_t gpu_ns) const {
  // In integers first: a double holds the timer's value only to 256 ns.
  return static_cast<double>(gpu_ns - least_ - host_ns) +
         static_cast<double>(tick_ns_ - (most_ - least_)) / 2;
}

double clock_match::error_ns() const { return static_cast<double>(most_ - least_ + tick_ns_) / 2; }

}  // namespace launchbench
