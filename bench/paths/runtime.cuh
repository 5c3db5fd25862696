#pragma once

#include <array>

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// cudaLaunchKernel: what chevrons compile to, without their configuration stack.
template <class Kernel>
class runtime final : public stream_path<runtime<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "runtime";

  runtime(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : runtime::stream_path(kernel, site) {}

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    const klaunch::launch_config& shape = this->shape_;
    std::array<void*, sizeof...(Arguments)> pointers{static_cast<void*>(&arguments)...};
    klaunch::check(
        cudaLaunchKernel(reinterpret_cast<const void*>(Kernel::entry()), shape.grid, shape.block,
                         pointers.data(), shape.shared_bytes, this->stream_),
        "cudaLaunchKernel");
  }
};

}  // namespace launchbench::paths
