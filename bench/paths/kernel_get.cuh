#pragma once

#include "bench/paths/base/handle_path.cuh"

namespace launchbench::paths {

/// klaunch as it is meant to be used: kernel::get once, then launch.
template <class Kernel>
class kernel_get final : public handle_path<Kernel> {
 public:
  static constexpr const char* name = "kernel_get";

  kernel_get(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : kernel_get::handle_path(kernel, site, klaunch::kernel::get(site.device, Kernel::entry())) {}
};

}  // namespace launchbench::paths
