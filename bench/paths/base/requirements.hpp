// What paths ask of the GPU. Each check throws a skip with the reason.
#pragma once

#include <klaunch/klaunch.hpp>
#include <numeric>
#include <string>

#include "bench/harness/system/errors.hpp"

namespace launchbench::paths {

inline void require_cooperative(const klaunch::device& device,
                                const klaunch::kernel::untyped_handle& kernel,
                                const klaunch::launch_config& shape) {
  if (device.attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0) {
    throw skip("this GPU has no cooperative launch");
  }
  const unsigned most = klaunch::max_cooperative_blocks(kernel, shape.block, shape.shared_bytes);
  if (std::size_t{shape.grid.x} * shape.grid.y * shape.grid.z > most) {
    throw skip("the grid exceeds the " + std::to_string(most) + " blocks that can be resident");
  }
}

/// Up to 8, the most that every GPU with clusters takes.
inline unsigned cluster_blocks(const klaunch::launch_config& shape) {
  return std::gcd(shape.grid.x, 8U);
}

}  // namespace launchbench::paths
