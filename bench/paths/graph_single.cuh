#pragma once

#include "bench/paths/base/graph_path.cuh"
#include "bench/paths/kernel_get.cuh"

namespace launchbench::paths {

/// A one-node graph for each kernel.
template <class Kernel>
class graph_single final : public graph_path<Kernel> {
 public:
  static constexpr const char* name = "graph_single";

  graph_single(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : graph_single::graph_path(kernel_get<Kernel>(kernel, site, 1), site, 1) {}
};

}  // namespace launchbench::paths
