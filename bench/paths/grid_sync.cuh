#pragma once

#include <cooperative_groups.h>

#include <algorithm>

#include "bench/paths/base/device_steps.cuh"
#include "bench/paths/base/requirements.hpp"

namespace launchbench::paths {

template <class Kernel>
__global__ void grid_sync_entry(device_steps<Kernel> steps, unsigned first, unsigned count) {
  for (unsigned launch = first; launch != first + count; ++launch) {
    if (launch != first) cooperative_groups::this_grid().sync();
    steps.run(launch);
  }
}

/// One cooperative launch a batch, with a grid-wide barrier where the other paths have a launch. It
/// has a block on every multiprocessor, as such a kernel would: a lone block's barrier flatters.
template <class Kernel>
class grid_sync final : public launcher {
 public:
  static constexpr const char* name = "grid_sync";
  using need = needs::body;

  grid_sync(Kernel& kernel, const launch_site& site, std::size_t batch)
      : stream_(site.stream),
        shape_(kernel.shape()),
        batch_(batch),
        steps_(kernel),
        entry_(klaunch::kernel::get(site.device, grid_sync_entry<Kernel>)) {
    const int multiprocessors = site.device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    shape_.grid.x = std::max(shape_.grid.x, static_cast<unsigned>(multiprocessors));
    require_cooperative(site.device, entry_, shape_);
  }

  void enqueue(std::size_t first, std::size_t count) override {
    for (std::size_t start = first; start != first + count; start += batch_) {
      klaunch::launch_cooperative(stream_, shape_, entry_, steps_, start, batch_);
    }
  }

 private:
  cudaStream_t stream_;
  klaunch::launch_config shape_;
  std::size_t batch_;
  device_steps<Kernel> steps_;
  klaunch::kernel::handle<void(device_steps<Kernel>, unsigned, unsigned)> entry_;
};

}  // namespace launchbench::paths
