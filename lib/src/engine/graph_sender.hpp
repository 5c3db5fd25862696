#pragma once

#include <cstdint>
#include <string>

#include "engine/graph_cache.hpp"
#include "engine/swap_rules.hpp"
#include "klaunch/nvtx.hpp"
#include "klaunch/replay_counters.hpp"

namespace klaunch::detail {

/// Builds or patches a cached graph until it holds a batch, and launches it.
class graph_sender {
 public:
  graph_sender(const context& home, swap_rules& swaps, replay_counters& counters)
      : home_(home), swaps_(swaps), counters_(counters) {}

  /// False if the driver refuses, or lately has. Nothing is queued then.
  bool send(graph_cache::entry& cached, const batch& work, CUstream stream, bool is_shared);
  [[nodiscard]] const std::string& last_refusal() const noexcept { return last_refusal_; }

 private:
  enum class patch_result { done, refused, function_refused };

  void recover(graph_cache::entry& cached, const batch& work, patch_result result);
  patch_result patch(patched_graph& graph, const call_list& next);
  void build(graph_cache::entry& cached, const batch& work, const nvtx::label& name,
             std::uint64_t& counter);

  const context& home_;
  swap_rules& swaps_;
  replay_counters& counters_;
  std::string last_refusal_;
};

}  // namespace klaunch::detail
