#include "bench/user/raw_calls.hpp"

#include <klaunch/detail/driver.hpp>
#include <memory>
#include <variant>
#include <vector>

#include "bench/harness/system/errors.hpp"

namespace launchbench::user {
namespace {

struct raw_launch {
  CUDA_KERNEL_NODE_PARAMS_v1 node;
  std::vector<CUlaunchAttribute> attributes;
};

using raw_call = std::variant<raw_launch, CUDA_MEMSET_NODE_PARAMS, CUDA_MEMCPY3D>;

raw_launch launch_of(CUgraphNode node) {
  const auto& cuda = klaunch::detail::driver();
  raw_launch launch{};
  cuda.graph_kernel_node_get_params(node, &launch.node);
  if (!cuda.launch_kernel_ex) throw skip("this driver cannot repeat a launch with its attributes");
  const auto attribute = [&](CUlaunchAttributeID id) {
    CUlaunchAttribute found{};
    found.id = id;
    cuda.graph_kernel_node_get_attribute(node, id, &found.value);
    return found;
  };
  if (const auto found = attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE); found.value.cooperative != 0)
    launch.attributes.push_back(found);
  if (const auto found = attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
      found.value.clusterDim.x != 0) {
    launch.attributes.push_back(found);
  }
  return launch;
}

bool is_on_device(CUmemorytype type) {
  return type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED;
}

raw_call call_of(CUgraphNode node) {
  const auto& cuda = klaunch::detail::driver();
  CUgraphNodeType type{};
  cuda.graph_node_get_type(node, &type);
  if (type == CU_GRAPH_NODE_TYPE_KERNEL) return launch_of(node);
  if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
    CUDA_MEMSET_NODE_PARAMS fill{};
    cuda.graph_memset_node_get_params(node, &fill);
    if (fill.height == 1 && (fill.elementSize == 1 || fill.value == 0)) return fill;
  }
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    CUDA_MEMCPY3D copy{};
    cuda.graph_memcpy_node_get_params(node, &copy);
    const bool is_flat = copy.Height <= 1 && copy.Depth <= 1;
    if (is_flat && is_on_device(copy.srcMemoryType) && is_on_device(copy.dstMemoryType))
      return copy;
  }
  throw skip("it enqueues more than kernels, plain fills and copies within the GPU");
}

struct call_sender {
  void operator()(raw_launch& launch) const {
    const CUDA_KERNEL_NODE_PARAMS_v1& node = launch.node;
    if (launch.attributes.empty()) {
      cuda.launch_kernel(node.func, node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX,
                         node.blockDimY, node.blockDimZ, node.sharedMemBytes, stream,
                         node.kernelParams, node.extra);
      return;
    }
    const CUlaunchConfig whole{node.gridDimX,
                               node.gridDimY,
                               node.gridDimZ,
                               node.blockDimX,
                               node.blockDimY,
                               node.blockDimZ,
                               node.sharedMemBytes,
                               stream,
                               launch.attributes.data(),
                               static_cast<unsigned>(launch.attributes.size())};
    cuda.launch_kernel_ex(&whole, node.func, node.kernelParams, node.extra);
  }
  void operator()(const CUDA_MEMSET_NODE_PARAMS& fill) const {
    cuda.memset_bytes(fill.dst, static_cast<unsigned char>(fill.value),
                      fill.width * fill.elementSize, stream);
  }
  void operator()(const CUDA_MEMCPY3D& copy) const {
    cuda.memcpy_any(copy.dstDevice + copy.dstXInBytes, copy.srcDevice + copy.srcXInBytes,
                    copy.WidthInBytes, stream);
  }

  const klaunch::detail::driver_table& cuda;
  cudaStream_t stream;
};

}  // namespace

klaunch::graph capture_once(const sender& send, void** arguments, const launch_site& site) {
  try {
    return klaunch::graph::capture(site.device, site.stream,
                                   [&] { send(site.stream, arguments, 1); });
  } catch (const std::exception& refusal) {
    // The runtime keeps the error, and would give it to the next launch.
    static_cast<void>(klaunch::detail::driver().runtime.get_last_error());
    throw skip(std::string("it cannot be captured: ") + refusal.what());
  }
}

sender as_raw_calls(klaunch::graph captured) {
  // Nodes are listed in the order of their capture. The check of the output would show another.
  std::size_t listed = captured.node_count();
  std::vector<CUgraphNode> nodes(listed);
  klaunch::detail::driver().graph_get_nodes(captured.handle(), nodes.data(), &listed);
  std::vector<raw_call> calls;
  calls.reserve(listed);
  for (CUgraphNode node : nodes) calls.push_back(call_of(node));
  // The calls point at arguments that the graph owns.
  return [calls, owner = std::make_shared<klaunch::graph>(std::move(captured))](
             cudaStream_t stream, void** /*arguments*/, std::size_t count) mutable {
    const call_sender send{klaunch::detail::driver(), stream};
    for (std::size_t i = 0; i < count; ++i) {
      for (raw_call& call : calls) std::visit(send, call);
    }
  };
}

}  // namespace launchbench::user
