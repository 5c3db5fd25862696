#include "replay/captured.hpp"

#include <vector>

#include "engine/signature.hpp"
#include "klaunch/detail/driver.hpp"
#include "klaunch/support.hpp"
#include "replay/memory.hpp"

namespace klaunch::detail {
namespace {

void require_lasting(CUmemorytype type, const void* host, CUdeviceptr unified) {
  constexpr const char* caller = "klaunch::queue::capture";
  if (type == CU_MEMORYTYPE_HOST) locate(reinterpret_cast<CUdeviceptr>(host), 1, caller);
  if (type == CU_MEMORYTYPE_UNIFIED) locate(unified, 1, caller);
}

class inspector {
 public:
  explicit inspector(attribute_reader& attributes) : attributes_(attributes) {}

  std::optional<std::uint64_t> shape_of(CUgraph work) && {
    if (add_graph(work) == 0) return std::nullopt;
    while (!pending_.empty()) {
      CUgraph next = pending_.back();
      pending_.pop_back();
      add_graph(next);
    }
    return shape_;
  }

 private:
  /// Returns its number of nodes.
  std::size_t add_graph(CUgraph work) {
    std::size_t count = 0;
    cuda_.graph_get_nodes(work, nullptr, &count);
    add(count);
    std::vector<CUgraphNode> nodes(count);
    if (count != 0) cuda_.graph_get_nodes(work, nodes.data(), &count);
    for (CUgraphNode node : nodes) {
      CUgraphNodeType type{};
      cuda_.graph_node_get_type(node, &type);
      add(type);
      if (type == CU_GRAPH_NODE_TYPE_KERNEL) add_kernel(node);
      if (type == CU_GRAPH_NODE_TYPE_MEMCPY) add_copy(node);
      if (type == CU_GRAPH_NODE_TYPE_GRAPH)
        cuda_.graph_child_node_get_graph(node, &pending_.emplace_back());
    }
    return count;
  }

  void add_kernel(CUgraphNode node) {
    CUDA_KERNEL_NODE_PARAMS_v1 launch{};
    cuda_.graph_kernel_node_get_params(node, &launch);
    add(reinterpret_cast<std::uintptr_t>(launch.func));
    std::vector<stream_attribute> changed;
    attributes_.read(node, changed);
    for (const stream_attribute& each : changed) add(each.hash());
    CUkernelNodeAttrValue value{};
    cuda_.graph_kernel_node_get_attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
    add(static_cast<std::uint64_t>(value.cooperative));
    if (!has_clusters_) return;
    cuda_.graph_kernel_node_get_attribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value);
    for (const unsigned side : {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z})
      add(side);
  }

  void add_copy(CUgraphNode node) {
    CUDA_MEMCPY3D copy{};
    cuda_.graph_memcpy_node_get_params(node, &copy);
    require_lasting(copy.srcMemoryType, copy.srcHost, copy.srcDevice);
    require_lasting(copy.dstMemoryType, copy.dstHost, copy.dstDevice);
    add(copy.srcMemoryType);
    add(copy.dstMemoryType);
  }

  void add(std::uint64_t part) { shape_ = extend_hash(shape_, part); }

  attribute_reader& attributes_;
  const driver_table& cuda_ = driver();
  bool has_clusters_ = driver_version() >= features::clusters.driver;
  std::vector<CUgraph> pending_;
  std::uint64_t shape_ = 0;
};

}  // namespace

std::optional<std::uint64_t> shape_of_captured(CUgraph work, attribute_reader& attributes) {
  return inspector(attributes).shape_of(work);
}

}  // namespace klaunch::detail
