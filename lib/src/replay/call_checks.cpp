#include "replay/call_checks.hpp"

#include "engine/patched_graph.hpp"
#include "klaunch/error.hpp"
#include "launch_failure.hpp"
#include "partition.hpp"
#include "replay/box.hpp"
#include "replay/memory.hpp"

namespace klaunch::detail {

void call_checks::forget() noexcept {
  kernel_at_.clear();
  kernels_.clear();
  spans_.clear();
}

call_checks::known_kernel& call_checks::know(std::size_t place,
                                             const kernel::untyped_handle& kernel) {
  // Most steps repeat the one before, which saves the search.
  if (place >= kernel_at_.size()) kernel_at_.resize(place + 1);
  known_kernel*& guess = kernel_at_[place];
  if (guess == nullptr || guess->bound_function != kernel.function() ||
      !guess->bound_in.is_same_as(kernel.home())) {
    guess = &look_up(kernel);
  }
  return *guess;
}

call_checks::known_kernel& call_checks::look_up(const kernel::untyped_handle& kernel) {
  const auto found = kernels_.find(kernel.function());
  if (found != kernels_.end() && found->second.bound_in.is_same_as(kernel.home()))
    return found->second;
  require_usable(kernel.home());
  if (!share_kernels(kernel.home(), home_)) {
    fail(CUDA_ERROR_INVALID_CONTEXT, "klaunch::launch",
         "the kernel is bound to another device or context than the replay's stream");
  }
  if (found != kernels_.end()) return found->second;
  const auto placed = rebound(kernel, home_);
  // Apart, because g++ before 12 leaks an aggregate's first member if a later one throws.
  const launch_limits limits(placed);
  const known_kernel known{kernel.home(), kernel.function(), placed, limits};
  return kernels_.emplace(kernel.function(), known).first->second;
}

const kernel::untyped_handle& call_checks::check_launch(std::size_t place,
                                                        const launch_config& config,
                                                        const kernel::untyped_handle& kernel,
                                                        bool cooperative) {
  known_kernel& known = know(place, kernel);
  if (!known.limits.allow(config)) {
    // allow_shared_bytes() may have raised one since.
    known.limits = launch_limits(known.handle);
    if (!known.limits.allow(config)) known.limits.learn_grid_unit(known.handle);
    if (!known.limits.allow(config))
      fail_launch(CUDA_ERROR_INVALID_VALUE, "klaunch::launch", config, known.handle);
  }
  if (cooperative) require_resident(config, known.handle, known.limits);
  if (config.dependent) known.handle.require_dependent_launch();
  return known.handle;
}

// Only virtual memory that is mapped side by side may be crossed, and no attribute tells it apart.
void call_checks::check_range(const operand& memory, const recorded_call& whole, std::size_t bytes,
                              const char* caller) {
  const std::pair ends(memory.allocation, memory.last_allocation);
  if (ends.first == ends.second || spans_.count(ends) != 0) return;
  batch trial;
  trial.add(0, whole);
  try {
    const patched_graph never_run(home_, trial);
  } catch (const error& refusal) {
    if (refusal.code() != CUDA_ERROR_INVALID_VALUE) throw;
    fail_as_overrun(bytes, caller);
  }
  spans_.insert(ends);
}

copy_call call_checks::check_copy(void* to, const void* from, std::size_t bytes) {
  return check_copy(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), bytes,
                    "klaunch::queue::copy");
}

copy_call call_checks::check_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
                                  const char* caller) {
  const context_scope scope(home_);
  const copy_call copy{locate(to, bytes, caller), locate(from, bytes, caller), bytes};
  check_range(copy.to, copy, bytes, caller);
  check_range(copy.from, copy, bytes, caller);
  return copy;
}

recorded_call call_checks::check_box_copy(const cudaMemcpy3DParms& copy, const char* caller) {
  if (copy.dstArray != nullptr || copy.srcArray != nullptr)
    fail(CUDA_ERROR_INVALID_VALUE, caller, "a CUDA array cannot be recorded; use queue.capture");
  const box_range to = range_of_box(copy.dstPtr, copy.dstPos, copy.extent, caller);
  const box_range from = range_of_box(copy.srcPtr, copy.srcPos, copy.extent, caller);
  // The driver can patch those.
  if (to.is_contiguous && from.is_contiguous)
    return check_copy(to.first, from.first, to.bytes, caller);

  const context_scope scope(home_);
  const operand target = locate(to.first, to.bytes, caller);
  const operand source = locate(from.first, from.bytes, caller);
  const box_copy_call box{{to.first, target.allocation, copy.dstPtr.pitch, to.rows},
                          {from.first, source.allocation, copy.srcPtr.pitch, from.rows},
                          copy.extent.width,
                          copy.extent.height,
                          copy.extent.depth};
  check_range(target, box, to.bytes, caller);
  check_range(source, box, from.bytes, caller);
  return box;
}

memset_call call_checks::check_memset(void* to, int byte, std::size_t bytes) {
  constexpr const char* caller = "klaunch::queue::memset";
  const context_scope scope(home_);
  const memset_call fill{locate(reinterpret_cast<CUdeviceptr>(to), bytes, caller),
                         static_cast<unsigned char>(byte), bytes};
  check_range(fill.to, fill, bytes, caller);
  return fill;
}

}  // namespace klaunch::detail
