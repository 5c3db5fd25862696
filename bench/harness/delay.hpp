// Paths that are slower by a known amount, with which the harness and `compare` are checked.
#pragma once

#include <string>

#include "bench/harness/catalog.hpp"

namespace launchbench {

struct slowdown {
  std::string path;
  double percent;
};

/// Reads "path=percent". Throws usage_error.
slowdown parse_slowdown(const std::string& text);

/// `path`, with the host held for `percent` longer after each burst.
path_entry slowed_by(const path_entry& path, double percent);

/// `path` under a new name, with the host held `nanoseconds` longer a launch. It must make a call
/// per kernel. A spin's true cost is uncertain by some 30 ns, so a slice's launches share one.
path_entry pausing(path_entry path, const std::string& name, double nanoseconds);

}  // namespace launchbench
