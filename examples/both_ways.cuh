// Runs a program, written once, with chevrons and with klaunch::replay, and compares the two.
#pragma once

#include <klaunch/klaunch.hpp>
#include <string>
#include <utility>
#include <vector>

#include "compare_ways.hpp"

/// The first line of each kernel. It does nothing in a plain launch.
__device__ inline void follow_predecessor() {
  klaunch::wait_for_predecessor();
  klaunch::trigger_successor();
}

/// launch.run<kernel>(shape, arguments...) as a chevron launch.
struct with_chevrons {
  template <auto Kernel, class... Arguments>
  void run(const klaunch::launch_config& shape, Arguments... arguments) const {
    Kernel<<<shape.grid, shape.block, shape.shared_bytes, stream>>>(arguments...);
  }

  cudaStream_t stream;
};

/// The same call, into a replay's queue. With `overlap`, the edges are programmatic.
struct with_queue {
  template <auto Kernel, class... Arguments>
  void run(const klaunch::launch_config& shape, Arguments... arguments) const {
    static const auto kernel = klaunch::kernel::get(device, Kernel);
    klaunch::launch(queue, overlap ? shape.with_dependent_launch() : shape, kernel, arguments...);
  }

  const klaunch::device& device;
  klaunch::queue& queue;
  bool overlap;
};

/// As compare_ways(). The Program also has step(launch, number), and its kernels wait for their
/// predecessors.
template <class Program>
bool run_both_ways(const klaunch::device& device, Program& program, const std::string& only = "") {
  const klaunch::stream stream{device};
  const auto chevrons = [&] {
    for (int t = 0; t < program.steps; ++t) program.step(with_chevrons{stream}, t);
    klaunch::check(cudaGetLastError(), "a chevron launch");
  };
  // A new replay each time, so that its direct steps and its build are timed too.
  const auto replayed = [&](bool overlap) {
    klaunch::replay step{stream};
    for (int t = 0; t < program.steps; ++t) {
      step([&](klaunch::queue& queue) { program.step(with_queue{device, queue, overlap}, t); });
    }
  };
  // What foreign work costs: the same chevrons, as one capture a step.
  const auto captured = [&] {
    klaunch::replay step{stream};
    for (int t = 0; t < program.steps; ++t) {
      step([&](klaunch::queue& queue) {
        queue.capture([&] { program.step(with_chevrons{stream}, t); });
      });
    }
    klaunch::check(cudaGetLastError(), "a chevron launch");
  };
  std::vector<way> ways{{"chevrons", chevrons}, {"replay", [&] { replayed(false); }}};
  if (klaunch::missing(klaunch::features::programmatic_edges, device).empty()) {
    ways.push_back({"replay with programmatic edges", [&] { replayed(true); }});
  }
  ways.push_back({"chevrons through queue.capture", captured});
  return compare_ways(device, stream, program, std::move(ways), only);
}
