#pragma once

#include "bench/paths/base/handle_path.cuh"
#include "bench/paths/base/requirements.hpp"

namespace launchbench::paths {

/// The grid in clusters.
template <class Kernel>
class cluster final : public handle_path<Kernel> {
 public:
  static constexpr const char* name = "cluster";

  cluster(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : cluster::handle_path(kernel, site, klaunch::kernel::get(site.device, Kernel::entry())) {
    klaunch::require(klaunch::features::clusters, site.device);
    this->shape_ = this->shape_.with_clusters(cluster_blocks(this->shape_));
  }
};

}  // namespace launchbench::paths
