#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <vector>

#include "engine/call_order.hpp"
#include "klaunch/detail/owned.hpp"

namespace klaunch::detail {

/// The streams and events that keep a batch's order outside a graph. Its context must be current.
class branch_streams {
 public:
  /// The most that the driver runs side by side. Further branches share a stream.
  static constexpr std::size_t lanes = 32;

  /// Lane 0 is the stream that the batch is sent to.
  static std::size_t lane_of(std::size_t branch) {
    return branch == 0 ? 0 : 1 + (branch - 1) % (lanes - 1);
  }

  explicit branch_streams(const context& home) : home_(home) {}

  /// Before a batch's first call.
  void fork(const call_order& order, CUstream main);
  [[nodiscard]] CUstream stream(std::size_t lane) const {
    return lane == 0 ? main_ : sides_[lane - 1].get();
  }
  /// Before a call is queued, and after those before it in its lane.
  void wait_for_others(const call_order& order, std::size_t call) const;
  /// Whether another branch waits for `call`, which must then be followed by signal().
  [[nodiscard]] bool is_awaited(std::size_t call) const {
    return !event_after_.empty() && event_after_[call] != nullptr;
  }
  void signal(const call_order& order, std::size_t call) const;
  /// After the last call.
  void join() { join_lanes(true); }
  /// After an error: joins whatever was queued.
  void abandon() noexcept;

 private:
  void join_lanes(bool is_whole);
  CUevent next_event();

  const context& home_;
  CUstream main_ = nullptr;
  std::vector<owned<CUstream>> sides_;
  std::vector<owned<CUevent>> events_;
  std::size_t events_taken_ = 0;
  /// By call. Empty for a batch that has only branch 0.
  std::vector<CUevent> event_after_;
  std::array<std::size_t, lanes> last_call_in_{};
};

}  // namespace klaunch::detail
