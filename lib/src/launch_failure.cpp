#include "launch_failure.hpp"

#include <climits>
#include <cstdint>
#include <optional>
#include <string>

#include "attributes.hpp"
#include "klaunch/support.hpp"

namespace klaunch::detail {
namespace {

using std::to_string;

constexpr unsigned portable_cluster_blocks = 8;

std::string text_of(dim3 size) {
  return to_string(size.x) + " x " + to_string(size.y) + " x " + to_string(size.z);
}

std::uint64_t volume(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

bool fits(dim3 size, dim3 limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

// CUDA numbers the X, Y and Z attributes of a limit one after another.
dim3 limit_from(const context& home, CUdevice_attribute x_attribute) {
  const auto along = [&](int axis) {
    return static_cast<unsigned>(
        device_attribute(home, static_cast<CUdevice_attribute>(x_attribute + axis)));
  };
  return {along(0), along(1), along(2)};
}

bool divides(dim3 part, dim3 whole) {
  return volume(part) != 0 && whole.x % part.x == 0 && whole.y % part.y == 0 &&
         whole.z % part.z == 0;
}

bool suits(dim3 cluster, const launch_limits& most) {
  const dim3 fixed = most.fixed_cluster;
  return volume(fixed) == 0 ? volume(cluster) <= most.cluster_blocks
                            : fits(cluster, fixed) && fits(fixed, cluster);
}

/// The clusters that the launch would have, if any.
std::optional<dim3> cluster_of(const launch_config& config, const launch_limits& most) {
  if (config.has_clusters()) return config.cluster;
  if (volume(most.fixed_cluster) != 0) return most.fixed_cluster;
  return std::nullopt;
}

std::string broken_cluster_limit(CUresult status, dim3 grid, dim3 blocks,
                                 const launch_limits& most) {
  const std::string cluster = "a cluster of " + text_of(blocks) + " blocks";
  if (volume(blocks) == 0) return cluster + " is empty";
  if (!divides(blocks, grid)) return cluster + " does not divide a grid of " + text_of(grid);
  if (status != CUDA_ERROR_INVALID_CLUSTER_SIZE && suits(blocks, most)) return {};
  return cluster + " does not suit this kernel on this GPU; " +
         (volume(most.fixed_cluster) == 0
              ? "up to " + to_string(portable_cluster_blocks) + " blocks are portable"
              : "it was built for " + text_of(most.fixed_cluster));
}

std::string broken_limit(CUresult status, const launch_config& config,
                         const kernel::untyped_handle& kernel) {
  const std::string grid = "a grid of " + text_of(config.grid) + " blocks";
  const std::string block = "a block of " + text_of(config.block) + " threads";
  if (volume(config.grid) == 0) return grid + " is empty";
  if (volume(config.block) == 0) return block + " is empty";

  const launch_limits most(kernel);
  if (volume(config.block) > most.threads) {
    return block + " exceeds this kernel's limit of " + to_string(most.threads) + " threads";
  }
  if (!fits(config.block, most.block))
    return block + " exceeds the GPU's limit of " + text_of(most.block);
  if (!fits(config.grid, most.grid))
    return grid + " exceeds the GPU's limit of " + text_of(most.grid);
  if (config.shared_bytes > most.shared_bytes) {
    return to_string(config.shared_bytes) +
           " bytes of dynamic shared memory exceed this kernel's limit of " +
           to_string(most.shared_bytes) + "; raise it with allow_shared_bytes()";
  }
  if (status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE) {
    return grid + " cannot be resident at once; with " + block + " the largest grid is " +
           to_string(max_cooperative_blocks(kernel, config.block, config.shared_bytes)) + " blocks";
  }
  const auto cluster = cluster_of(config, most);
  return cluster ? broken_cluster_limit(status, config.grid, *cluster, most) : std::string();
}

}  // namespace

launch_limits::launch_limits(const kernel::untyped_handle& kernel)
    : grid(limit_from(kernel.home(), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)),
      block(limit_from(kernel.home(), CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)),
      threads(static_cast<unsigned>(kernel.attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK))),
      shared_bytes(static_cast<unsigned>(
          kernel.attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES))) {
  if (!missing(features::clusters, kernel.home()).empty()) return;
  const auto read = [&](CUfunction_attribute which) {
    return static_cast<unsigned>(kernel.attribute(which));
  };
  // Past the portable size, the limit depends on the launch, and is left to the driver.
  cluster_blocks = read(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) == 0
                       ? portable_cluster_blocks
                       : UINT_MAX;
  fixed_cluster = {read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                   read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                   read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

bool launch_limits::allow(const launch_config& config) const noexcept {
  const auto cluster = cluster_of(config, *this);
  return fits(config.grid, grid) && fits(config.block, block) && volume(config.grid) != 0 &&
         volume(config.block) != 0 && volume(config.block) <= threads &&
         config.shared_bytes <= shared_bytes &&
         (!cluster || (divides(*cluster, config.grid) && suits(*cluster, *this)));
}

void require_resident(const launch_config& config, const kernel::untyped_handle& kernel) {
  if (volume(config.grid) > max_cooperative_blocks(kernel, config.block, config.shared_bytes)) {
    fail_launch(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "klaunch::launch_cooperative", config,
                kernel);
  }
}

void fail_narrowing(std::size_t parameter_bytes) {
  fail(CUDA_ERROR_INVALID_VALUE, "klaunch::launch",
       "an integer argument does not fit in the " + to_string(parameter_bytes) +
           " bytes of the kernel's parameter");
}

void fail_launch(CUresult status, const char* call, const launch_config& config,
                 const kernel::untyped_handle& kernel) {
  std::string explanation;
  try {
    if (config.has_clusters()) require(features::clusters, kernel.home());
    explanation = broken_limit(status, config, kernel);
  } catch (const unsupported_error&) {
    throw;
  } catch (const error&) {
    // In a broken context the queries fail too, and the launch's status is the one that matters.
    fail(status, call);
  }
  fail(status, call, explanation);
}

}  // namespace klaunch::detail
