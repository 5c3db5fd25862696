#pragma once

#include <malloc.h>

#include <algorithm>
#include <vector>

#include "bench/studies/count_graph.cuh"

namespace launchbench::studies {

struct bytes_per_node {
  double host;
  double device;
};

inline double heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return static_cast<double>(heap.uordblks) + static_cast<double>(heap.hblkhd);
}

inline double free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  klaunch::detail::driver().mem_get_info(&free, &total);
  return static_cast<double>(free);
}

/// What a graph and its uploaded executable hold. It is taken in a context of its own, since the
/// driver keeps what earlier graphs freed, and over many copies, since it allocates in steps.
inline bytes_per_node graph_memory(const klaunch::device& device, const topology& edges) {
  const klaunch::context home = klaunch::context::create(device);
  const klaunch::context_scope current(home);
  const klaunch::stream stream(home);
  count_graph source(home, edges);
  const std::size_t copies = std::clamp<std::size_t>(20'000 / edges.size(), 2, 2000);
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
  return {(heap_bytes() - heap) / nodes, (free - free_device_bytes()) / nodes};
}

}  // namespace launchbench::studies
