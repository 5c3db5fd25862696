#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>

#include "bench/harness/cases/launcher.hpp"
#include "launchbench/subject.hpp"

namespace launchbench::user {

/// One call of `send`, as a graph. Throws skip if it cannot be captured.
klaunch::graph capture_once(const sender& send, void** arguments, const launch_site& site);

/// The kernels, fills and copies that a capture holds, as raw driver calls with the arguments that
/// were captured: the floor for a library call. Throws skip if it holds anything else.
sender as_raw_calls(klaunch::graph captured);

}  // namespace launchbench::user
