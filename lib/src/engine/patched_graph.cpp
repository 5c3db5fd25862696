#include "engine/patched_graph.hpp"

#include "kernel_node.hpp"
#include "klaunch/detail/driver.hpp"
#include "klaunch/support.hpp"

namespace klaunch::detail {
namespace {

CUDA_MEMCPY3D node_of(const copy_call& copy) {
  return box_copy_call{{copy.to.address, 0, 0, 0}, {copy.from.address, 0, 0, 0}, copy.bytes, 1, 1}
      .parameters();
}

CUDA_MEMSET_NODE_PARAMS node_of(const memset_call& fill) {
  return {fill.to.address, 0, fill.byte, 1, fill.bytes, 1};
}

struct node_adder {
  void operator()(const kernel_call& call) {
    launch_config config = call.config;
    // A plain edge is always right: the kernel's wait then returns at once.
    config.dependent = config.dependent && may_overlap;
    added = add_kernel_node(graph, predecessors, edges, config, *call.kernel,
                            recorded.calls().arguments_of(call, scratch), call.cooperative);
    for (const stream_attribute& each : recorded.attributes()) each.set_on(added);
  }
  void operator()(const copy_call& copy) { add_copy(node_of(copy)); }
  void operator()(const box_copy_call& copy) { add_copy(copy.parameters()); }
  void operator()(const memset_call& fill) {
    const auto node = node_of(fill);
    driver().graph_add_memset_node(&added, graph, predecessors, edges, &node, home);
  }
  void operator()(const captured_call& captured) {
    driver().graph_add_child_node(&added, graph, predecessors, edges, captured.work->handle());
  }
  void add_copy(const CUDA_MEMCPY3D& node) {
    driver().graph_add_memcpy_node(&added, graph, predecessors, edges, &node, home);
  }

  CUcontext home;
  CUgraph graph;
  const CUgraphNode* predecessors;
  std::size_t edges;
  bool may_overlap;
  const batch& recorded;
  std::vector<void*>& scratch;
  CUgraphNode added = nullptr;
};

struct node_patcher {
  void operator()(const kernel_call& call) const {
    const auto values =
        kernel_node(call.config, *call.kernel, recorded.arguments_of(call, scratch));
    loaded_driver().graph_exec_set_kernel_node(executable, node, &values);
  }
  void operator()(const copy_call& copy) const {
    const auto values = node_of(copy);
    loaded_driver().graph_exec_set_memcpy_node(executable, node, &values, home);
  }
  // Another box has another signature, and so another graph.
  void operator()(const box_copy_call& /*copy*/) const {}
  void operator()(const memset_call& fill) const {
    const auto values = node_of(fill);
    loaded_driver().graph_exec_set_memset_node(executable, node, &values, home);
  }
  void operator()(const captured_call& captured) const {
    loaded_driver().graph_exec_set_child_node(executable, node, captured.work->handle());
  }

  CUcontext home;
  CUgraphExec executable;
  CUgraphNode node;
  const call_list& recorded;
  std::vector<void*>& scratch;
};

}  // namespace

patched_graph::patched_graph(const context& home, const batch& first)
    : home_(home.handle()),
      held_(first.calls()),
      description_(home),
      executable_(build(home, first)) {}

executable_graph patched_graph::build(const context& home, const batch& first) {
  const bool has_programmatic_edges = missing(features::programmatic_edges, home).empty();
  std::vector<CUgraphNode> predecessors;
  nodes_.reserve(first.size());
  for (std::size_t i = 0; i < first.size(); ++i) {
    const call_order::place& place = first.order()[i];
    const bool has_previous = place.previous != call_order::none;
    predecessors.clear();
    if (has_previous) predecessors.push_back(nodes_[place.previous].handle);
    for (const std::size_t awaited : first.order().calls_in(place.waits))
      predecessors.push_back(nodes_[awaited].handle);
    const bool follows_only_a_kernel =
        has_previous && place.waits.count == 0 && held_.kernel_at(place.previous) != nullptr;

    node_adder adder{home_,
                     description_.handle(),
                     predecessors.empty() ? nullptr : predecessors.data(),
                     predecessors.size(),
                     has_programmatic_edges && follows_only_a_kernel,
                     first,
                     scratch_};
    std::visit(adder, held_[i]);
    nodes_.push_back({adder.added, nullptr});
    if (const kernel_call* launch = held_.kernel_at(i))
      modules_.add(launch->kernel->module_share());
  }
  return description_.instantiate();
}

void patched_graph::patch(const call_list& next, std::size_t index) {
  node& patched = nodes_[index];
  std::visit(node_patcher{home_, executable_.handle(), patched.handle, next, scratch_},
             next[index]);
  if (const kernel_call* launch = next.kernel_at(index))
    patched.module = launch->kernel->module_share();
}

void patched_graph::launch(cudaStream_t stream) const {
  loaded_driver().graph_launch(executable_.handle(), stream);
}

}  // namespace klaunch::detail
