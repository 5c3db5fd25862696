#pragma once

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// kernel::get before every launch: the price of not keeping the handle.
template <class Kernel>
class kernel_get_uncached final : public stream_path<kernel_get_uncached<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "kernel_get_uncached";

  kernel_get_uncached(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : kernel_get_uncached::stream_path(kernel, site), device_(site.device) {}

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    klaunch::launch(this->stream_, this->shape_, klaunch::kernel::get(device_, Kernel::entry()),
                    arguments...);
  }

 private:
  const klaunch::device& device_;
};

}  // namespace launchbench::paths
