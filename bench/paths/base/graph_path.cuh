#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/system/errors.hpp"

namespace launchbench::paths {

struct graph_size {
  std::size_t launches;
  /// After this many launches their arguments repeat.
  std::size_t period;
  std::size_t nodes_per_launch = 1;
};

/// Replays graphs that are captured from another path.
class graph_replay : public launcher {
 public:
  void enqueue(std::size_t first, std::size_t count) override {
    std::size_t next = first / launches_ % graphs_.size();
    for (std::size_t sent = 0; sent < count; sent += launches_) {
      graphs_[next].launch(stream_);
      if (++next == graphs_.size()) next = 0;
    }
  }

 protected:
  graph_replay(launcher&& recorded, const launch_site& site, const graph_size& size,
               klaunch::launched_from where)
      : stream_(site.stream), launches_(size.launches) {
    const std::size_t nodes = launches_ * size.nodes_per_launch;
    // A graph freezes its arguments, so it takes one for each place in the cycle where one starts.
    for (std::size_t first = 0; first < std::lcm(launches_, size.period); first += launches_) {
      const auto captured = klaunch::graph::capture(site.device, stream_,
                                                    [&] { recorded.enqueue(first, launches_); });
      if (captured.node_count() != nodes) {
        throw validation_error("the capture holds " + std::to_string(captured.node_count()) +
                               " of " + std::to_string(nodes) + " kernels");
      }
      graphs_.push_back(captured.instantiate(where));
      graphs_.back().upload(stream_);
    }
  }

  std::vector<klaunch::executable_graph> graphs_;

 private:
  cudaStream_t stream_;
  std::size_t launches_;
};

/// Graphs of `nodes` kernels.
template <class Kernel>
class graph_path : public graph_replay {
 public:
  using need = needs::entry;

 protected:
  graph_path(launcher&& recorded, const launch_site& site, std::size_t nodes,
             klaunch::launched_from where = klaunch::launched_from::host)
      : graph_replay(std::move(recorded), site, {nodes, argument_cycle<Kernel>::period}, where) {}
};

}  // namespace launchbench::paths
