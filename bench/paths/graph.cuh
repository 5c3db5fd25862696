#pragma once

#include "bench/paths/base/graph_path.cuh"
#include "bench/paths/kernel_get.cuh"

namespace launchbench::paths {

/// The suite's whole batch as one graph: 128 nodes, or 1 for a round trip.
template <class Kernel>
class graph final : public graph_path<Kernel> {
 public:
  static constexpr const char* name = "graph";

  graph(Kernel& kernel, const launch_site& site, std::size_t batch)
      : graph::graph_path(kernel_get<Kernel>(kernel, site, batch), site, batch) {}
};

}  // namespace launchbench::paths
