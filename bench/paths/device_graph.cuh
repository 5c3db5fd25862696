#pragma once

#include <utility>
#include <vector>

#include "bench/paths/base/graph_path.cuh"
#include "bench/paths/kernel_get.cuh"

namespace launchbench::paths {

// A template only so that this header may be included more than once in a program. A refused
// launch shows as missing kernels in the check.
template <class Kernel>
__global__ void launch_from_device([[maybe_unused]] cudaGraphExec_t graph) {
#if KLAUNCH_HAS_DEVICE_GRAPH_LAUNCH
  cudaGraphLaunch(graph, cudaStreamGraphTailLaunch);
#endif
}

/// Puts in each graph's place one whose kernel launches it, since only a kernel in a graph may.
/// Returns the graphs that were there, which must stay alive.
template <class Kernel>
std::vector<klaunch::executable_graph> start_from_device(
    std::vector<klaunch::executable_graph>& graphs, const launch_site& site) {
  const auto starter = klaunch::kernel::get(site.device, launch_from_device<Kernel>);
  std::vector<klaunch::executable_graph> inner;
  for (klaunch::executable_graph& graph : graphs) {
    klaunch::graph outer(site.device);
    outer.add_kernel({}, {1, 1}, starter, graph.handle());
    inner.push_back(std::exchange(graph, outer.instantiate()));
    graph.upload(site.stream);
  }
  return inner;
}

/// The same graph as `graph`, launched by a kernel.
template <class Kernel>
class device_graph final : public graph_path<Kernel> {
 public:
  static constexpr const char* name = "device_graph";

  device_graph(Kernel& kernel, const launch_site& site, std::size_t batch)
      : device_graph::graph_path(kernel_get<Kernel>(kernel, site, batch), site, batch,
                                 klaunch::launched_from::device) {
    inner_ = start_from_device<Kernel>(this->graphs_, site);
  }

 private:
  std::vector<klaunch::executable_graph> inner_;
};

}  // namespace launchbench::paths
