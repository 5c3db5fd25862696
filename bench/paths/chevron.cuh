#pragma once

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// kernel<<<grid, block>>>(...): the baseline of every ratio.
template <class Kernel>
class chevron final : public stream_path<chevron<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "chevron";

  chevron(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : chevron::stream_path(kernel, site) {}

  // Chevrons return no status. One check a burst keeps its cost out of the baseline.
  void enqueue(std::size_t first, std::size_t count) override {
    chevron::stream_path::enqueue(first, count);
    klaunch::check(cudaGetLastError(), "a chevron launch");
  }

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    const klaunch::launch_config& shape = this->shape_;
    Kernel::entry()<<<shape.grid, shape.block, shape.shared_bytes, this->stream_>>>(arguments...);
  }
};

}  // namespace launchbench::paths
