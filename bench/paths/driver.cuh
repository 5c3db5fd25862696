#pragma once

#include <array>
#include <klaunch/detail/driver.hpp>

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// Raw cuLaunchKernel on a cached handle: the floor for a launch into a stream.
template <class Kernel>
class driver final : public stream_path<driver<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "driver";

  driver(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : driver::stream_path(kernel, site),
        kernel_(klaunch::kernel::get(site.device, Kernel::entry())) {}

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    const dim3& grid = this->shape_.grid;
    const dim3& block = this->shape_.block;
    std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
    klaunch::check(
        cu_launch_kernel_(kernel_.function(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                          this->shape_.shared_bytes, this->stream_, pointers.data(), nullptr),
        "cuLaunchKernel");
  }

 private:
  handle_of<Kernel> kernel_;
  PFN_cuLaunchKernel_v4000 cu_launch_kernel_ = klaunch::detail::driver().launch_kernel.status;
};

}  // namespace launchbench::paths
