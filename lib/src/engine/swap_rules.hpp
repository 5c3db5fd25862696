#pragma once

#include <cuda.h>

#include <unordered_map>

#include "engine/call_list.hpp"

namespace klaunch::detail {

/// Knows which launches a node can be patched to, and away from, whatever function it had before.
class swap_rules {
 public:
  [[nodiscard]] bool allow(const kernel_call& launch);
  /// For a function that the driver has refused, as it does one that launches kernels itself.
  void forbid(CUfunction function) { is_swappable_[function] = false; }
  void forget() noexcept { is_swappable_.clear(); }

 private:
  std::unordered_map<CUfunction, bool> is_swappable_;
};

}  // namespace klaunch::detail
