// Turns recorded calls into patched graphs. It sees function handles, argument bytes and their
// order, and nothing of how they were recorded. See docs/architecture.md.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/batch.hpp"
#include "engine/graph_cache.hpp"
#include "engine/graph_sender.hpp"
#include "engine/stream_sender.hpp"
#include "engine/swap_rules.hpp"
#include "klaunch/replay_counters.hpp"

namespace klaunch::detail {

/// For one context, which must be current while it sends, and one thread at a time.
class engine {
 public:
  /// How a batch was sent.
  struct outcome {
    std::size_t graphs = 0;
    std::size_t direct_calls = 0;
    /// Whether its graphs take any function.
    bool is_shared = false;
    /// Whether the driver has refused the graph that it earned.
    bool is_refused = false;
  };

  /// The limits are those of replay_options. It counts patches, builds and evictions.
  engine(const context& home, std::size_t max_shapes, unsigned direct_steps,
         replay_counters& counters);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine() = default;

  /// Queues `work` behind all that is in `stream`, and ahead of all that follows. If a call is
  /// faulty it throws, and those before it on its branch are queued. The stream must not be
  /// capturing. For an idle GPU, a new shape goes in pieces, so that the first can start early.
  outcome send(batch& work, CUstream stream, bool is_gpu_idle = false);
  /// The same call by call, on streams and events. The stream may be capturing.
  outcome send_directly(const batch& work, CUstream stream);

  /// Has refused graphs tried again at their next use, for a front end that pauses by itself.
  void end_pauses() noexcept;
  /// Before a module is unloaded whose kernels came with no share in it.
  void clear() noexcept;
  /// Enough for the other kernels, which graphs keep loaded.
  void forget_functions() noexcept { swaps_.forget(); }

  [[nodiscard]] bool keeps_graphs() const noexcept { return keeps_graphs_; }
  [[nodiscard]] attribute_reader& attributes() noexcept { return attributes_; }
  [[nodiscard]] const std::string& last_refusal() const noexcept { return graphs_.last_refusal(); }

 private:
  outcome send_unfamiliar(const batch& work, CUstream stream);
  outcome send_in_chains(const batch& work, CUstream stream, bool is_gpu_idle);
  bool has_pieces(const batch& work);
  void find_swappable(const batch& work);

  context home_;
  bool keeps_graphs_;
  replay_counters& counters_;
  attribute_reader attributes_{home_};
  swap_rules swaps_;
  graph_sender graphs_{home_, swaps_, counters_};
  stream_sender streams_;
  graph_cache by_shape_;
  graph_cache by_outline_;
  /// A program with one shape has its graph by then, and would never use a chain again.
  unsigned batches_before_chains_;
  std::vector<bool> is_swappable_;
  signature outline_;
};

}  // namespace klaunch::detail
