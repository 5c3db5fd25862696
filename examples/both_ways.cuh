// Runs a program, written once, with chevrons and with klaunch::replay, and compares the two.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <klaunch/klaunch.hpp>
#include <stdexcept>
#include <string>
#include <vector>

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

/// A Program has `steps`, reset(stream), step(launch, number) and output(stream), and its kernels
/// wait for their predecessors. Returns whether every way gave the same bytes. `only` picks
/// one way by its name, as for a profiler.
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
  struct way {
    const char* name;
    std::function<void()> loop;
    std::vector<double> milliseconds{};
  };
  std::vector<way> ways{{"chevrons", chevrons}, {"replay", [&] { replayed(false); }}};
  if (klaunch::missing(klaunch::features::programmatic_edges, device).empty()) {
    ways.push_back({"replay with programmatic edges", [&] { replayed(true); }});
  }
  ways.push_back({"chevrons through queue.capture", captured});
  if (!only.empty()) {
    const auto is_another = [&](const way& each) { return each.name != only; };
    ways.erase(std::remove_if(ways.begin(), ways.end(), is_another), ways.end());
    if (ways.empty()) throw std::invalid_argument("no way is called '" + only + "'; try chevrons");
  }

  const int rounds = only.empty() ? 9 : 3;
  decltype(program.output(stream)) expected;
  bool identical = true;
  for (int round = 0; round < rounds; ++round) {
    for (way& each : ways) {
      program.reset(stream);
      const auto start = std::chrono::steady_clock::now();
      each.loop();
      stream.synchronize();
      const auto taken = std::chrono::steady_clock::now() - start;
      each.milliseconds.push_back(std::chrono::duration<double, std::milli>(taken).count());
      const auto output = program.output(stream);
      if (expected.empty()) expected = output;
      identical &=
          std::memcmp(output.data(), expected.data(), output.size() * sizeof output[0]) == 0;
    }
  }

  std::printf("%s, %d steps, medians of %d rounds, output %s\n", device.name().c_str(),
              program.steps, rounds, identical ? "identical" : "DIFFERS");
  for (way& each : ways) {
    std::sort(each.milliseconds.begin(), each.milliseconds.end());
    const double median = each.milliseconds[rounds / 2];
    std::printf("%7.2f ms  %.2fx  %s\n", median, ways[0].milliseconds[rounds / 2] / median,
                each.name);
  }
  return identical;
}
