#pragma once

#include "bench/harness/system/errors.hpp"
#include "bench/paths/base/device_steps.cuh"

namespace launchbench::paths {

template <class Kernel>
__global__ void fused_entry(device_steps<Kernel> steps, unsigned first, unsigned count) {
  for (unsigned launch = first; launch != first + count; ++launch) {
    steps.run(launch);
    __syncthreads();
  }
}

/// One kernel does the work of all the launches that are sent together: what the work alone costs.
template <class Kernel>
class fused final : public launcher {
 public:
  static constexpr const char* name = "fused";
  using need = needs::body;

  fused(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : stream_(site.stream),
        shape_(kernel.shape()),
        steps_(kernel),
        entry_(klaunch::kernel::get(site.device, fused_entry<Kernel>)) {
    if (shape_.grid.x != 1) throw skip("a kernel of several blocks needs a grid barrier to fuse");
  }

  void enqueue(std::size_t first, std::size_t count) override {
    klaunch::launch(stream_, shape_, entry_, steps_, first, count);
  }

 private:
  cudaStream_t stream_;
  klaunch::launch_config shape_;
  device_steps<Kernel> steps_;
  klaunch::kernel::handle<void(device_steps<Kernel>, unsigned, unsigned)> entry_;
};

}  // namespace launchbench::paths
