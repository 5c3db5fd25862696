#pragma once

#include "bench/paths/base/patched_path.cuh"

namespace launchbench::paths {

/// Sets the arguments of the nodes that change, then launches the graph.
template <class Kernel>
class graph_patched final : public patched_path<Kernel, false> {
 public:
  static constexpr const char* name = "graph_patched";

  graph_patched(Kernel& kernel, const launch_site& site, const cadence& pace)
      : graph_patched::patched_path(kernel, site, pace) {}
};

}  // namespace launchbench::paths
