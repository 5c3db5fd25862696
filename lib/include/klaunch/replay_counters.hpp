#pragma once

#include <cstdint>

namespace klaunch {

/// Why steps had calls that went one by one. They add up to replay_counters::direct_steps.
struct direct_reasons {
  /// The shape had not earned a graph yet, and no shared graph could take those calls.
  std::uint64_t new_shape = 0;
  /// The driver refused the graph: see replay::last_refusal().
  std::uint64_t refused = 0;
  /// Capturing the step's queue.call was measured to be slower.
  std::uint64_t slower = 0;
  /// It was the direct half of that measurement.
  std::uint64_t timing = 0;
  /// The step used the stream itself, or the stream was being captured.
  std::uint64_t stream_use = 0;
  /// replay_options::max_shapes is 0.
  std::uint64_t no_graphs = 0;
};

struct replay_counters {
  /// Steps sent as one graph.
  std::uint64_t replays = 0;
  /// Nodes changed in place.
  std::uint64_t patches = 0;
  /// Graphs made for a shape that had none.
  std::uint64_t builds = 0;
  /// Graphs made again, because the driver refused a patch.
  std::uint64_t rebuilds = 0;
  /// Shapes that made room for another.
  std::uint64_t evictions = 0;
  /// Steps that had calls sent one by one, and those calls.
  std::uint64_t direct_steps = 0;
  std::uint64_t direct_launches = 0;
  /// The replays whose graph was a shared one, patched to their functions.
  std::uint64_t shared_replays = 0;
  /// Shared graphs made.
  std::uint64_t shared_builds = 0;
  /// Launches of graphs that held only part of a step.
  std::uint64_t parts = 0;
  direct_reasons direct_because{};
};

}  // namespace klaunch
