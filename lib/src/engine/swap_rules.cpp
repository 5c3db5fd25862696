#include "engine/swap_rules.hpp"

#include "launch_limits.hpp"

namespace klaunch::detail {

// A patch keeps the node's attributes, so a cooperative launch or a cluster would be lost or gained
// with no error.
bool swap_rules::allow(const kernel_call& launch) {
  if (launch.cooperative || launch.config.has_clusters()) return false;
  if (const auto known = is_swappable_.find(launch.function); known != is_swappable_.end())
    return known->second;
  const bool has_own_clusters = volume(launch_limits(*launch.kernel).fixed_cluster) != 0;
  return is_swappable_[launch.function] = !has_own_clusters;
}

}  // namespace klaunch::detail
