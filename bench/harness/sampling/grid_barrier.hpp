#pragma once

#include "bench/harness/cases/launcher.hpp"

namespace launchbench {

/// Has the driver place the memory of this stream's grid-wide barrier, which it does on first use.
void place_grid_barrier(const launch_site& site);

}  // namespace launchbench
