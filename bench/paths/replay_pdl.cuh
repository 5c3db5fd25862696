#pragma once

#include "bench/paths/base/replay_path.cuh"

namespace launchbench::paths {

/// `replay` of dependent launches, which become programmatic edges.
template <class Kernel>
class replay_pdl final : public replay_path<Kernel, true> {
 public:
  static constexpr const char* name = "replay_pdl";

  replay_pdl(Kernel& kernel, const launch_site& site, const cadence& pace)
      : replay_pdl::replay_path(kernel, site, pace) {}
};

}  // namespace launchbench::paths
