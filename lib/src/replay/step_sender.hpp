#pragma once

#include <cstddef>

#include "engine/engine.hpp"
#include "klaunch/replay.hpp"
#include "replay/call_timer.hpp"
#include "replay/idle_probe.hpp"

namespace klaunch::detail {

/// Hands a step to the engine, whole or in parts, and counts how it went. Its context must be
/// current.
class step_sender {
 public:
  step_sender(const context& home, cudaStream_t stream, const replay_options& options);

  void begin() {
    step_ = {};
    idleness_.begin_step();
  }
  /// Whether the step has sent anything early, or made a queue.call.
  [[nodiscard]] bool has_begun() const noexcept {
    return step_.graphs != 0 || step_.direct_calls != 0 || step_.has_calls;
  }
  /// For a queue.call: why it is to run at once, or null if it is to be captured.
  direct_reason route_call();
  /// Calls that something else must follow before the step ends.
  void send_early(batch& calls, direct_reason why);
  void count_foreign_launch(direct_reason why) noexcept { count({0, 1}, why); }
  void finish(batch& calls);

  [[nodiscard]] engine& graphs() noexcept { return engine_; }
  [[nodiscard]] const replay_counters& counters() const noexcept { return counters_; }

 private:
  struct tally {
    std::size_t graphs = 0;
    std::size_t direct_calls = 0;
    /// The first.
    direct_reason why_direct = nullptr;
    bool has_calls = false;
  };

  void count(const engine::outcome& sent, direct_reason why) noexcept;
  [[nodiscard]] direct_reason reason_for(const engine::outcome& sent) const;

  cudaStream_t stream_;
  replay_counters counters_;
  engine engine_;
  call_timer timer_;
  idle_probe idleness_;
  tally step_;
};

}  // namespace klaunch::detail
