#pragma once

#include <klaunch/klaunch.hpp>

#include "kernels/entry.cuh"

namespace launchbench::paths {

/// A kernel's body, as an entry for programmatic dependent launch.
template <class Kernel, class... Parameters>
__global__ void dependent_entry(Parameters... parameters) {
  klaunch::wait_for_predecessor();
  klaunch::trigger_successor();
  Kernel::body(kernels::thread_index(), parameters...);
}

}  // namespace launchbench::paths
