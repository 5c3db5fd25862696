#pragma once

#include <cuda.h>

namespace klaunch::detail {

inline bool is_legacy(CUstream stream) { return stream == nullptr || stream == CU_STREAM_LEGACY; }

/// Calls that this thread has recorded for a stream, and not yet queued. Any other use of that
/// stream must come after them.
class held_calls {
 public:
  static bool is_any_step_open() noexcept { return innermost != nullptr; }
  static void send_all_for(CUstream stream, const held_calls* except = nullptr);

  held_calls(const held_calls&) = delete;
  held_calls& operator=(const held_calls&) = delete;

 protected:
  held_calls() = default;
  ~held_calls() = default;

  void start_holding(CUstream stream) noexcept;
  void stop_holding() noexcept;
  /// Before each new call, so that only one of a stream's nested steps holds any.
  void send_others() const {
    if (is_nested_) send_all_for(stream_, this);
  }

 private:
  virtual void send_held() = 0;

  /// A step may hold a step of another replay. Hidden, since each shared library may have its own
  /// release of klaunch.
  [[gnu::visibility("hidden")]] static inline thread_local held_calls* innermost = nullptr;

  CUstream stream_ = nullptr;
  held_calls* outer_ = nullptr;
  /// Whether another step has been open during this one.
  bool is_nested_ = false;
};

}  // namespace klaunch::detail
