#pragma once

#include <utility>
#include <vector>

#include "bench/studies/counters.cuh"
#include "bench/studies/topology.hpp"

namespace launchbench::studies {

/// Describes a graph of `count` kernels in either way. Node i adds amounts[i] to counter i.
class count_graph {
 public:
  count_graph(const klaunch::context& home, topology edges)
      : output(home, edges.size()),
        amounts(edges.size(), counters::amount),
        nodes(edges.size()),
        home_(home),
        edges_(std::move(edges)) {
    for (std::size_t i = 1; i < edges_.size(); ++i) {
      is_chain_ = is_chain_ && edges_[i] == std::vector{i - 1};
    }
  }

  /// With a call that adds each node.
  klaunch::graph build() {
    klaunch::graph graph(home_);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      nodes[i] =
          graph.add_kernel(predecessors(i), output.shape, output.kernel, output.at(i), amounts[i]);
    }
    return graph;
  }

  /// From launches. Branches come from setting the capture's dependencies, which spares a stream
  /// and two events for each.
  klaunch::graph capture(const klaunch::stream& stream) {
    return klaunch::graph::capture(home_, stream, [&] {
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!is_chain_ && i != 0) follow(stream, predecessors(i));
        klaunch::launch(stream, output.shape, output.kernel, output.at(i), amounts[i]);
        if (!is_chain_) nodes[i] = newest_node(stream);
      }
    });
  }

  /// Call it for each run of the graph.
  void expect_a_run() {
    for (std::size_t i = 0; i < amounts.size(); ++i) output.expect(i, amounts[i]);
  }

  counters output;
  std::vector<unsigned> amounts;
  /// Of the graph that was last built.
  std::vector<CUgraphNode> nodes;

 private:
  klaunch::graph::after& predecessors(std::size_t i) {
    after_.clear();
    for (const std::size_t earlier : edges_[i]) after_.push_back(nodes[earlier]);
    return after_;
  }

  static void follow(cudaStream_t stream, klaunch::graph::after& earlier) {
    klaunch::detail::driver().stream_update_capture_dependencies(
        stream, earlier.data(), earlier.size(), CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  }

  static CUgraphNode newest_node(cudaStream_t stream) {
    CUstreamCaptureStatus status{};
    const CUgraphNode* ends = nullptr;
    std::size_t count = 0;
    klaunch::detail::driver().stream_get_capture_info(stream, &status, nullptr, nullptr, &ends,
                                                      &count);
    if (count != 1) throw validation_error("a captured launch made no node");
    return *ends;
  }

  klaunch::context home_;
  topology edges_;
  bool is_chain_ = true;
  klaunch::graph::after after_;
};

}  // namespace launchbench::studies
