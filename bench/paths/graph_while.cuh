#pragma once

#include "bench/paths/base/device_steps.cuh"

namespace launchbench::paths {

template <class Kernel>
__global__ void while_entry(device_steps<Kernel> steps, unsigned* tickets,
                            [[maybe_unused]] unsigned batch,
                            [[maybe_unused]] unsigned long long condition) {
  // Every block takes a ticket. A counter that one block advanced would race with the others'
  // reads.
  __shared__ unsigned launch;
  if (threadIdx.x == 0) launch = atomicAdd(tickets, 1) / gridDim.x;
  __syncthreads();
  steps.run(launch);
#if KLAUNCH_HAS_WHILE_NODES
  if (kernels::thread_index() == 0 && (launch + 1) % batch == 0)
    cudaGraphSetConditional(condition, 0);
#endif
}

/// A graph of one while node, whose one kernel repeats until the batch is done.
template <class Kernel>
class graph_while final : public launcher {
 public:
  static constexpr const char* name = "graph_while";
  using need = needs::body;

  graph_while(Kernel& kernel, const launch_site& site, std::size_t batch)
      : stream_(site.stream), batch_(batch), tickets_(site.device, 1), loop_(build(kernel, site)) {
    loop_.upload(stream_);
  }

  void begin() override { tickets_.zero(stream_); }

  void enqueue(std::size_t /*first*/, std::size_t count) override {
    for (std::size_t sent = 0; sent < count; sent += batch_) loop_.launch(stream_);
  }

 private:
  klaunch::executable_graph build(Kernel& kernel, const launch_site& site) {
    klaunch::graph graph(site.device);
    klaunch::while_loop loop = graph.add_while({});
    loop.body.add_kernel({}, kernel.shape(), klaunch::kernel::get(site.device, while_entry<Kernel>),
                         device_steps<Kernel>(kernel), tickets_.data(), batch_, loop.condition);
    return graph.instantiate();
  }

  cudaStream_t stream_;
  std::size_t batch_;
  klaunch::buffer<unsigned> tickets_;
  klaunch::executable_graph loop_;
};

}  // namespace launchbench::paths
