#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "klaunch/detail/owned.hpp"
#include "klaunch/replay_counters.hpp"

namespace klaunch::detail {

using direct_reason = std::uint64_t direct_reasons::*;

/// Finds out whether steps are faster with their queue.call captured or run at once, by trying
/// both. It times them with events, which see whichever of the host and the GPU is the limit, and
/// it never waits. Its context must be current.
class call_timer {
 public:
  call_timer(context home, CUstream stream);

  /// Why this step's calls are to run at once. Null if they are to be captured.
  [[nodiscard]] direct_reason route() const noexcept;
  /// After a step with such calls is queued.
  void end_step(bool is_graph_refused);

 private:
  void mark_end();
  void read_trial();
  void settle(direct_reason verdict);

  context home_;
  CUstream stream_;
  direct_reason verdict_ = nullptr;
  std::size_t steps_before_trial_;
  std::size_t steps_between_trials_ = 0;
  /// The end of the step before the trial, and of each step in it.
  std::vector<owned<CUevent>> ends_;
  std::size_t marked_ = 0;
};

}  // namespace klaunch::detail
