// Paths that are slower by a known amount, with which the harness and `compare` are checked.
#pragma once

#include <string>

#include "bench/harness/cases/catalog.hpp"

namespace launchbench {

struct slowdown {
  std::string path;
  double percent;
};

/// Reads "path=percent". Throws usage_error.
slowdown parse_slowdown(const std::string& text);

/// `path`, with the host held for `percent` longer after each burst.
path_entry slowed_by(const path_entry& path, double percent);

/// `path` under a new name, with the host held `nanoseconds` longer a launch. A spin changes what
/// the next launch costs by up to 30 ns, so there is one, after all of a slice's launches.
path_entry pausing(path_entry path, const std::string& name, double nanoseconds);

}  // namespace launchbench
