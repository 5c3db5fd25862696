#pragma once

#include <cuda.h>

#include <memory>
#include <optional>
#include <utility>

namespace klaunch {

class context;

namespace detail {

struct driver_table;
class stream_scope;

/// `home` as it is now, for whatever is made in it. cudaDeviceReset destroys all that, though the
/// context then comes back under the same handle.
context until_reset(const context& home);
/// Whether a context from until_reset() has been reset or destroyed since.
bool is_gone(const context& home) noexcept;
/// Throws if it is gone, or was moved from.
void require_usable(const context& home);
[[noreturn]] void fail_as_moved_from();

}  // namespace detail

/// A CUDA context. Unless it was wrapped, it lives as long as any copy or anything made in it.
class context {
 public:
  /// Retains the primary context of `device`: the one that the CUDA runtime uses too.
  static context primary(CUdevice device);
  /// Creates a context of its own on the GPU of `sibling`, which is usually a device. The thread's
  /// current context stays as it was.
  static context create(const context& sibling);
  /// Refers to the caller's context. It makes no CUDA call and owns nothing.
  static context wrap(CUcontext handle) noexcept {
    return {{std::shared_ptr<void>(), handle}, unknown_device, false};
  }

  [[nodiscard]] CUcontext handle() const noexcept { return handle_.get(); }
  [[nodiscard]] CUdevice device_handle() const;
  [[nodiscard]] bool is_wrapped() const noexcept { return device_ == unknown_device; }
  /// Whether both are known to be the same, with no reset between them. It makes no CUDA call.
  [[nodiscard]] bool is_same_as(const context& other) const noexcept {
    return handle_ == other.handle_ && id_ == other.id_;
  }

 private:
  friend class context_scope;
  friend context detail::until_reset(const context& home);
  friend bool detail::is_gone(const context& home) noexcept;
  friend void detail::require_usable(const context& home);

  static constexpr CUdevice unknown_device = -1;

  context(std::shared_ptr<CUctx_st> handle, CUdevice device, bool is_runtime_default) noexcept
      : handle_(std::move(handle)), device_(device), is_runtime_default_(is_runtime_default) {}

  std::shared_ptr<CUctx_st> handle_;
  CUdevice device_;
  bool is_runtime_default_;
  /// From cuCtxGetId, which a reset changes. None if it serves across resets.
  std::optional<unsigned long long> id_;
};

/// Makes a context current for a scope, and throws if its objects were lost in a reset. If it is
/// current already, it is only queried.
///
/// A thread with no context is left on device 0's primary context when that is the one asked for,
/// as its first runtime call would leave it. So a program that never chooses a device does not pay
/// for a push and a pop on each launch.
class context_scope {
 public:
  explicit context_scope(const context& wanted);
  ~context_scope() {
    if (pushed_) pop();
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

 private:
  friend class detail::stream_scope;

  /// Defined in the library's stream_scope.hpp, where a launch takes it in line.
  inline context_scope(const detail::driver_table& cuda, const context& wanted);
  void replace(CUcontext current, const context& wanted);
  static void pop() noexcept;

  bool pushed_ = false;
};

}  // namespace klaunch
