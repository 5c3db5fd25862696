#pragma once

#include "bench/paths/base/graph_path.cuh"
#include "bench/paths/pdl.cuh"

namespace launchbench::paths {

/// `graph` with programmatic edges, which is what a capture makes of dependent launches.
template <class Kernel>
class graph_pdl final : public graph_path<Kernel> {
 public:
  static constexpr const char* name = "graph_pdl";
  using need = needs::body;

  graph_pdl(Kernel& kernel, const launch_site& site, std::size_t batch)
      : graph_pdl::graph_path(dependent_launches(kernel, site, batch), site, batch) {}

 private:
  static pdl<Kernel> dependent_launches(Kernel& kernel, const launch_site& site,
                                        std::size_t batch) {
    klaunch::require(klaunch::features::programmatic_edges, site.device);
    return pdl<Kernel>(kernel, site, batch);
  }
};

}  // namespace launchbench::paths
