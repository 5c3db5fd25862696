#pragma once

#include <cuda.h>

#include <cstddef>
#include <optional>

#include "klaunch/detail/owned.hpp"

namespace klaunch::detail {

/// Finds out whether the GPU runs dry between steps, as it does if the host waits after each.
class idle_probe {
 public:
  idle_probe(context home, CUstream stream);

  /// Before a step is recorded.
  void begin_step() {
    if (mark_ != nullptr) read_mark();
  }
  /// After a step whose patches would have kept an idle GPU waiting. The context must be current.
  void end_costly_step();
  [[nodiscard]] bool is_gpu_idle() const noexcept { return is_gpu_idle_; }

 private:
  void read_mark();

  context home_;
  CUstream stream_;
  std::optional<owned<CUevent>> end_;
  std::size_t costly_steps_ = 0;
  /// end_, from its record until it is read.
  CUevent mark_ = nullptr;
  bool is_gpu_idle_ = false;
};

}  // namespace klaunch::detail
