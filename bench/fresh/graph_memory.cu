// launchbench-graph-memory DEVICE TOPOLOGY NODES: what a graph and its uploaded executable hold,
// per node. It takes a fresh process, since the driver keeps and reuses what earlier graphs freed.
#include <malloc.h>

#include <algorithm>
#include <map>
#include <vector>

#include "bench/fresh/answer.hpp"
#include "bench/studies/count_graph.cuh"

namespace {

using namespace launchbench::studies;

double heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<double>(heap.uordblks) + static_cast<double>(heap.hblkhd);
}

double free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  klaunch::detail::driver().mem_get_info(&free, &total);
  return static_cast<double>(free);
}

std::map<std::string, double> graph_memory(const klaunch::device& home, const topology& edges) {
  const klaunch::context_scope current(home);
  const klaunch::stream stream(home);
  count_graph source(home, edges);
  // Many, since memory is allocated in steps.
  const std::size_t copies = std::clamp<std::size_t>(10'000 / edges.size(), 1, 500);
  std::vector<std::pair<klaunch::graph, klaunch::executable_graph>> kept;
  kept.reserve(copies + 1);
  const auto keep_one = [&] {
    klaunch::graph graph = source.build();
    klaunch::executable_graph executable = graph.instantiate();
    executable.upload(stream);
    stream.synchronize();
    kept.emplace_back(std::move(graph), std::move(executable));
  };

  keep_one();  // The first also pays for what all share.
  const double heap = heap_bytes();
  const double free = free_device_bytes();
  for (std::size_t copy = 0; copy < copies; ++copy) keep_one();
  const auto nodes = static_cast<double>(copies * edges.size());
  return {{"host_bytes", (heap_bytes() - heap) / nodes},
          {"device_bytes", (free - free_device_bytes()) / nodes}};
}

}  // namespace

int main(int argc, char** argv) {
  return launchbench::answer_parent(argc, argv, [](const auto& arguments) {
    return graph_memory(klaunch::device::get(std::stoi(arguments.at(0))),
                        make_topology(arguments.at(1), std::stoul(arguments.at(2))));
  });
}
