// How much of the host went to other work between two moments.
#pragma once

#include <optional>
#include <string>

#include "bench/harness/system/clock.hpp"

namespace launchbench {

/// Running totals. What the system does not tell stays 0.
struct host_times {
  seconds wall{0};
  /// Summed over the host's cores.
  seconds all_cores{0};
  seconds busy{0};
  /// Taken by a hypervisor.
  seconds stolen{0};
  /// This process and its finished children.
  seconds own{0};
  /// The calling thread's wait for a core.
  std::optional<seconds> kept_waiting;
};

/// `cpu_line` is the first line of /proc/stat, and `schedstat` the thread's file of that name.
host_times parse_host_times(const std::string& cpu_line, const std::string& schedstat);
host_times read_host_times();

struct host_load {
  /// The share of all cores' time that other processes and virtual machines took.
  std::optional<double> others;
  /// The share of its time in which the measuring thread was kept off its core.
  std::optional<double> core_lost;
};

/// Empty for a time too short for the system's coarse counts.
host_load load_between(const host_times& start, const host_times& end);

}  // namespace launchbench
