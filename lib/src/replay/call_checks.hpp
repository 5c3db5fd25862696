#pragma once

#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/call_list.hpp"
#include "launch_limits.hpp"

namespace klaunch::detail {

/// Throws for a call that the driver would refuse, before it is recorded, so that nothing of its
/// step is queued. Where the limits that it knows leave a doubt, it asks the driver.
class call_checks {
 public:
  explicit call_checks(const context& home) : home_(home) {}

  /// Returns the kernel as the step's context runs it. `place` is the call's, in its step.
  const kernel::untyped_handle& check_launch(std::size_t place, const launch_config& config,
                                             const kernel::untyped_handle& kernel,
                                             bool cooperative);
  copy_call check_copy(void* to, const void* from, std::size_t bytes);
  /// Not for an empty box. One whose bytes are all in a row becomes a plain copy.
  recorded_call check_box_copy(const cudaMemcpy3DParms& copy, const char* caller);
  memset_call check_memset(void* to, int byte, std::size_t bytes);

  /// The kernels and ranges that it remembers.
  [[nodiscard]] std::size_t size() const noexcept { return kernels_.size() + spans_.size(); }
  /// Lets go of them, and so of their modules. Only between steps.
  void forget() noexcept;

 private:
  struct known_kernel {
    /// Where the caller bound it.
    context bound_in;
    CUfunction bound_function;
    /// A copy, since the caller's may be gone before the step ends.
    kernel::untyped_handle handle;
    launch_limits limits;
  };

  known_kernel& know(std::size_t place, const kernel::untyped_handle& kernel);
  known_kernel& look_up(const kernel::untyped_handle& kernel);
  copy_call check_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, const char* caller);
  void check_range(const operand& memory, const recorded_call& whole, std::size_t bytes,
                   const char* caller);

  const context& home_;
  std::unordered_map<CUfunction, known_kernel> kernels_;
  /// The kernel last seen at each place in a step, or null.
  std::vector<known_kernel*> kernel_at_;
  /// The first and last allocation of ranges that may run from one into the other.
  std::set<std::pair<unsigned long long, unsigned long long>> spans_;
};

}  // namespace klaunch::detail
