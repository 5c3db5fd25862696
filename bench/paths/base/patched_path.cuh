#pragma once

#include <klaunch/detail/driver.hpp>
#include <vector>

#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// The floor for replay: raw calls on graphs built ahead. It is told which nodes change, and
/// neither records nor compares. Shapes that are drawn at random share one graph, whose every node
/// is set in every step.
template <class Kernel, bool Dependent>
class patched_path : public step_path<patched_path<Kernel, Dependent>, Kernel, Dependent> {
 public:
  void send(const step& now) {
    const built_shape& graph = shapes_[now.draws_functions ? 0 : now.shape];
    CUgraphExec executable = graph.executable.handle();
    const klaunch::launch_config& shape = this->config_;
    for (const std::size_t i : changing_) {
      std::apply(
          [&](auto&... values) {
            std::array<void*, sizeof...(values)> pointers{static_cast<void*>(&values)...};
            const CUDA_KERNEL_NODE_PARAMS_v1 node{this->handles_[now.function(i)].function(),
                                                  shape.grid.x,
                                                  shape.grid.y,
                                                  shape.grid.z,
                                                  shape.block.x,
                                                  shape.block.y,
                                                  shape.block.z,
                                                  shape.shared_bytes,
                                                  pointers.data(),
                                                  nullptr};
            cuda_.graph_exec_set_kernel_node(executable, graph.nodes[i], &node);
          },
          this->arguments_[now.turn][i]);
    }
    cuda_.graph_launch(executable, this->stream_);
  }

 protected:
  patched_path(Kernel& kernel, const launch_site& site, const cadence& pace)
      : patched_path::step_path(kernel, site, pace) {
    for (std::size_t i = 0; i < pace.batch; ++i) {
      if (pace.changes(i) || pace.draws_functions()) changing_.push_back(i);
    }
    for (std::size_t shape = 0; shape < (pace.draws_functions() ? 1 : pace.shapes); ++shape)
      shapes_.push_back(build(site, shape));
  }

 private:
  struct built_shape {
    klaunch::graph description;
    std::vector<CUgraphNode> nodes;
    klaunch::executable_graph executable;
  };

  built_shape build(const launch_site& site, std::size_t shape) {
    klaunch::graph graph(site.device);
    std::vector<CUgraphNode> nodes;
    std::vector<klaunch::graph::after> previous(this->pace_.branches);
    const auto add = [&](std::size_t branch, std::size_t function, auto&... values) {
      nodes.push_back(
          graph.add_kernel(previous[branch], this->config_, this->handles_[function], values...));
      previous[branch] = {nodes.back()};
    };
    this->for_each_kernel({shape, 0, false}, add);
    auto executable = graph.instantiate();
    // A graph that is patched before it is uploaded runs slower for good, which would flatter
    // replay.
    executable.upload(site.stream);
    return {std::move(graph), std::move(nodes), std::move(executable)};
  }

  const klaunch::detail::driver_table& cuda_ = klaunch::detail::driver();
  std::vector<std::size_t> changing_;
  std::vector<built_shape> shapes_;
};

}  // namespace launchbench::paths
