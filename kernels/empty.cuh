#pragma once

#include <array>
#include <klaunch/klaunch.hpp>
#include <tuple>

#include "kernels/count.cuh"
#include "kernels/entry.cuh"

namespace launchbench::kernels {

/// No arguments and no instructions: the floor of a launch.
class empty {
 public:
  static constexpr const char* name = "empty";
  static constexpr const char* symbol = "launchbench_empty";
  static auto entry();
  static klaunch::launch_config shape() { return {1, 32}; }

  /// Its reference is "nothing changes", which no check can fail. So the harness sends this kernel
  /// through the same suite and path as well, and checks that.
  using check_kernel = count;

  static __device__ void body(unsigned /*thread*/) {}

  explicit empty(const klaunch::device& /*device*/) {}

  static auto arguments() { return std::array<std::tuple<>, 1>{}; }
};

LAUNCHBENCH_ENTRY(empty, (), (thread_index()))

}  // namespace launchbench::kernels
