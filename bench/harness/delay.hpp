// Paths that are slower by a known amount, with which the harness and `compare` are checked.
#pragma once

#include <string>

#include "bench/harness/catalog.hpp"

namespace launchbench {

/// Spins for a set time on average, from its first reading of the clock to its last.
class host_delay {
 public:
  explicit host_delay(double nanoseconds) : each_ns_(nanoseconds) {}

  void operator()();

 private:
  double each_ns_;
  /// The clock is too coarse for one delay to be exact, so each makes up for the one before.
  double owed_ns_ = 0;
};

struct slowdown {
  std::string path;
  double percent;
};

/// Reads "path=percent". Throws usage_error.
slowdown parse_slowdown(const std::string& text);

/// `path`, with the host held for `percent` longer after each burst.
path_entry slowed_by(const path_entry& path, double percent);

/// `path` under a new name, with a host_delay after each launch. It must make a call per kernel.
path_entry pausing(path_entry path, const std::string& name, double nanoseconds);

}  // namespace launchbench
