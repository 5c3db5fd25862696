#pragma once

#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// The baseline for steps: a chevron launch for each kernel.
template <class Kernel>
class chevron_steps final : public step_path<chevron_steps<Kernel>, Kernel, false> {
 public:
  static constexpr const char* name = "chevron";

  chevron_steps(Kernel& kernel, const launch_site& site, const cadence& pace)
      : chevron_steps::step_path(kernel, site, pace) {}

  void enqueue(std::size_t first, std::size_t count) override {
    chevron_steps::step_path::enqueue(first, count);
    klaunch::check(cudaGetLastError(), "a chevron launch");
  }

  void send(const typename chevron_steps::step& now) {
    this->for_each_kernel(now, [this](std::size_t function, auto&... arguments) {
      const klaunch::launch_config& shape = this->config_;
      this->entries_[function]<<<shape.grid, shape.block, shape.shared_bytes, this->stream_>>>(
          arguments...);
    });
  }
};

}  // namespace launchbench::paths
