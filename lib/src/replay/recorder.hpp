#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "klaunch/stream.hpp"
#include "launch_failure.hpp"
#include "replay/step.hpp"

namespace klaunch::detail {

/// Checks a step's calls and records them. What the driver would refuse throws at the call, so that
/// nothing of that step is queued.
class recorder {
 public:
  recorder(context home, cudaStream_t stream) : home_(std::move(home)), stream_(stream) {}

  void begin();
  void end() noexcept;
  /// Throws inside a step.
  void forget_kernels();

  void add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                  void** arguments, argument_sizes sizes, bool cooperative);
  void add_copy(void* to, const void* from, std::size_t bytes);
  void add_memset(void* to, int byte, std::size_t bytes);
  void add_captured(const std::function<void(cudaStream_t)>& enqueue, bool takes_stream);

  [[nodiscard]] const step& recorded() const noexcept { return step_; }
  [[nodiscard]] bool stream_is_capturing() const;
  /// Queues the recorded calls one by one, and forgets them.
  void launch_directly();
  /// The calls that this step has queued one by one.
  [[nodiscard]] std::size_t direct_launches() const noexcept { return direct_launches_; }

 private:
  enum class phase { between_steps, recording, capturing };

  struct known_kernel {
    /// A copy, since the caller's may be gone before the step ends.
    kernel::untyped_handle handle;
    launch_limits limits;
  };

  void require_phase(phase wanted) const;
  known_kernel& know(const kernel::untyped_handle& kernel);
  known_kernel& look_up(const kernel::untyped_handle& kernel);
  [[nodiscard]] operand locate(const void* address, std::size_t bytes, const char* caller) const;
  cudaStream_t stream_to_capture(bool may_differ);

  context home_;
  cudaStream_t stream_;
  std::optional<stream> spare_stream_;
  phase phase_ = phase::between_steps;
  step step_;
  std::deque<graph> captures_;
  std::unordered_map<CUfunction, known_kernel> kernels_;
  /// The kernel last seen at each place in a step, or null.
  std::vector<known_kernel*> kernel_at_;
  std::vector<void*> scratch_;
  std::size_t direct_launches_ = 0;
};

}  // namespace klaunch::detail
