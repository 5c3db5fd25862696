#pragma once

#include "bench/paths/base/patched_path.cuh"

namespace launchbench::paths {

/// `graph_patched` with programmatic edges.
template <class Kernel>
class graph_patched_pdl final : public patched_path<Kernel, true> {
 public:
  static constexpr const char* name = "graph_patched_pdl";

  graph_patched_pdl(Kernel& kernel, const launch_site& site, const cadence& pace)
      : graph_patched_pdl::patched_path(kernel, site, pace) {}
};

}  // namespace launchbench::paths
