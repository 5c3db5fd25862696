#pragma once

#include "bench/paths/base/replay_path.cuh"

namespace launchbench::paths {

/// Each step through klaunch::replay.
template <class Kernel>
class replay final : public replay_path<Kernel, false> {
 public:
  static constexpr const char* name = "replay";

  replay(Kernel& kernel, const launch_site& site, const cadence& pace)
      : replay::replay_path(kernel, site, pace) {}
};

}  // namespace launchbench::paths
