#pragma once

#include "bench/paths/base/side_streams.hpp"
#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// The baseline for steps: a chevron launch for each kernel, and a stream for each branch.
template <class Kernel>
class chevron_steps final : public step_path<chevron_steps<Kernel>, Kernel, false> {
 public:
  static constexpr const char* name = "chevron";

  chevron_steps(Kernel& kernel, const launch_site& site, const cadence& pace)
      : chevron_steps::step_path(kernel, site, pace), streams_(site, pace.branches) {}

  void enqueue(std::size_t first, std::size_t count) override {
    chevron_steps::step_path::enqueue(first, count);
    klaunch::check(cudaGetLastError(), "a chevron launch");
  }

  void send(const step& now) {
    streams_.fork();
    this->for_each_kernel(now, [this](std::size_t branch, std::size_t function,
                                      auto&... arguments) {
      const klaunch::launch_config& shape = this->config_;
      this->entries_[function]<<<shape.grid, shape.block, shape.shared_bytes, streams_[branch]>>>(
          arguments...);
    });
    streams_.join();
  }

 private:
  side_streams streams_;
};

}  // namespace launchbench::paths
