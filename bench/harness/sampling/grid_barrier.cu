#include "bench/harness/sampling/grid_barrier.hpp"

#include <cooperative_groups.h>

namespace launchbench {
namespace {

__global__ void meet() { cooperative_groups::this_grid().sync(); }

}  // namespace

void place_grid_barrier(const launch_site& site) {
  if (site.device.attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0) return;
  klaunch::launch_cooperative(site.stream, {1, 1}, klaunch::kernel::get(site.device, meet));
  site.stream.synchronize();
}

}  // namespace launchbench
