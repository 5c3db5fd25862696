// Paths that are slower by a known amount, with which the harness and `compare` are checked.
#pragma once

#include <string>

#include "bench/harness/catalog.hpp"

namespace launchbench {

/// Holds the host for a set time on average, its own readings of the clock included.
class host_delay {
 public:
  explicit host_delay(double nanoseconds);

  void operator()();

 private:
  double between_readings_ns_;
  /// The clock is too coarse for one delay to be exact, so each makes up for the one before.
  double owed_ns_ = 0;
};

/// What one reading of the host's clock costs.
double clock_reading_ns();

struct slowdown {
  std::string path;
  double percent;
};

/// Reads "path=percent". Throws usage_error.
slowdown parse_slowdown(const std::string& text);

/// `path`, with the host held for `percent` longer after each burst.
path_entry slowed_by(const path_entry& path, double percent);

/// `path`, with a host_delay after each launch. It must be one that makes a call for each kernel.
path_entry delayed_by(const path_entry& path, double nanoseconds);

}  // namespace launchbench
