#include "replay/recorder.hpp"

#include <stdexcept>

#include "klaunch/detail/driver.hpp"
#include "replay/captured.hpp"
#include "replay/direct.hpp"

namespace klaunch::detail {
namespace {

// Past this many, they are forgotten between steps, and their modules let go.
constexpr std::size_t most_known_kernels = 4096;

}  // namespace

void recorder::begin() {
  require_phase(phase::between_steps);
  if (kernels_.size() > most_known_kernels) forget_kernels();
  direct_launches_ = 0;
  phase_ = phase::recording;
}

void recorder::end() noexcept {
  step_.clear();
  captures_.clear();
  phase_ = phase::between_steps;
}

void recorder::forget_kernels() {
  require_phase(phase::between_steps);
  kernel_at_.clear();
  kernels_.clear();
}

void recorder::require_phase(phase wanted) const {
  if (phase_ == wanted) return;
  throw std::logic_error(
      phase_ == phase::capturing
          ? "klaunch: inside queue.capture, use the stream and not the queue"
          : "klaunch: a replay cannot be used inside its own step; use the queue");
}

recorder::known_kernel& recorder::know(const kernel::untyped_handle& kernel) {
  // Most steps repeat the one before, which saves the search.
  const std::size_t place = step_.calls.size();
  if (place >= kernel_at_.size()) kernel_at_.resize(place + 1);
  known_kernel*& guess = kernel_at_[place];
  if (guess == nullptr || guess->handle.function() != kernel.function()) guess = &look_up(kernel);
  return *guess;
}

recorder::known_kernel& recorder::look_up(const kernel::untyped_handle& kernel) {
  if (const auto found = kernels_.find(kernel.function()); found != kernels_.end()) {
    return found->second;
  }
  if (kernel.home().handle() != home_.handle()) {
    fail(CUDA_ERROR_INVALID_CONTEXT, "klaunch::launch",
         "the kernel is bound to another device or context than the replay's stream");
  }
  // Apart, because g++ before 12 leaks an aggregate's first member if its second throws.
  const launch_limits limits(kernel);
  return kernels_.emplace(kernel.function(), known_kernel{kernel, limits}).first->second;
}

void recorder::add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                          void** arguments, argument_sizes sizes, bool cooperative) {
  require_phase(phase::recording);
  known_kernel& known = know(kernel);
  if (!known.limits.allow(config)) {
    // allow_shared_bytes() may have raised one since.
    known.limits = launch_limits(kernel);
    if (!known.limits.allow(config))
      fail_launch(CUDA_ERROR_INVALID_VALUE, "klaunch::launch", config, kernel);
  }
  if (cooperative) require_resident(config, kernel);
  if (config.dependent) known.handle.require_dependent_launch();

  step_.add_kernel(known.handle, config, cooperative, arguments, sizes);
}

operand recorder::locate(const void* address, std::size_t bytes, const char* caller) const {
  const context_scope scope(home_);
  return detail::locate(reinterpret_cast<CUdeviceptr>(address), bytes, caller);
}

void recorder::add_copy(void* to, const void* from, std::size_t bytes) {
  require_phase(phase::recording);
  constexpr const char* caller = "klaunch::queue::copy";
  if (bytes != 0)
    step_.add(copy_call{locate(to, bytes, caller), locate(from, bytes, caller), bytes});
}

void recorder::add_memset(void* to, int byte, std::size_t bytes) {
  require_phase(phase::recording);
  if (bytes == 0) return;
  step_.add(memset_call{locate(to, bytes, "klaunch::queue::memset"),
                        static_cast<unsigned char>(byte), bytes});
}

cudaStream_t recorder::stream_to_capture(bool may_differ) {
  const bool is_legacy = stream_ == nullptr || stream_ == CU_STREAM_LEGACY;
  if (!is_legacy || !may_differ) return stream_;
  if (!spare_stream_) spare_stream_.emplace(home_);
  return *spare_stream_;
}

void recorder::add_captured(const std::function<void(cudaStream_t)>& enqueue, bool takes_stream) {
  require_phase(phase::recording);
  // Runtime calls and libraries use the current context.
  const context_scope scope(home_);
  const auto enqueue_into = [&](cudaStream_t target) {
    phase_ = phase::capturing;
    try {
      enqueue(target);
    } catch (...) {
      phase_ = phase::recording;
      throw;
    }
    phase_ = phase::recording;
  };
  if (stream_is_capturing()) {
    // Captures do not nest, so the caller's takes this work, after what came before it.
    launch_directly();
    enqueue_into(stream_);
    ++direct_launches_;
    return;
  }
  cudaStream_t target = stream_to_capture(takes_stream);
  const graph& work =
      captures_.emplace_back(graph::capture(home_, target, [&] { enqueue_into(target); }));
  if (const auto shape = shape_of_captured(work.handle())) step_.add(captured_call{&work, *shape});
}

bool recorder::stream_is_capturing() const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  driver().stream_is_capturing(stream_, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void recorder::launch_directly() {
  launch_each(step_, stream_, scratch_);
  direct_launches_ += step_.calls.size();
  step_.clear();
}

}  // namespace klaunch::detail
