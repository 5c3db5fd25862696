// Branches on the GPU, and functions that take each other's place in a graph.
#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

/// Counts itself in, then adds 1 to `met` if `parties` kernels arrive within two seconds.
__global__ void rendezvous(unsigned* arrived, unsigned parties, unsigned long long* met) {
  atomicAdd(arrived, 1);
  const auto start = klaunch::global_timer_ns();
  while (atomicAdd(arrived, 0) < parties) {
    if (klaunch::global_timer_ns() - start > 2'000'000'000) return;
  }
  atomicAdd(met, 1);
}

struct many_values {
  unsigned long long each[500];
};

__global__ void add_last(unsigned long long* total, many_values values) {
  *total += values.each[499];
}

using gpu_untraceable_branches = with_gpu;
using gpu_branches = with_gpu;

TEST_F(gpu_untraceable_branches, they_run_at_the_same_time_on_streams_and_in_a_graph) {
  gpu_counter on;
  klaunch::buffer<unsigned> arrived{on.device, 1};
  const auto kernel = klaunch::kernel::get(on.device, rendezvous);
  klaunch::replay step{on.stream};
  for (int t = 0; t < 5; ++t) {
    step([&](queue& calls) {
      calls.memset(arrived.data(), 0, sizeof(unsigned));
      queue second = calls.fork();
      queue third = second.fork();
      for (queue* each : {&calls, &second, &third})
        klaunch::launch(*each, {1, 1}, kernel, arrived.data(), 3, on.counter.data());
    });
  }
  EXPECT_EQ(on.total(), 15U);
  EXPECT_EQ(step.counters().replays, 3U) << step.last_refusal();
}

TEST_F(gpu_untraceable_branches, their_chains_run_at_the_same_time_too) {
  gpu_counter on;
  klaunch::buffer<unsigned> arrived{on.device, 1};
  const auto meet = klaunch::kernel::get(on.device, rendezvous);
  const auto filler = klaunch::kernel::get(on.device, add);
  klaunch::buffer<unsigned long long> unread{on.device, 1};
  klaunch::replay step{on.stream};
  for (unsigned t = 0; t < 12; ++t) {
    step([&](queue& calls) {
      // Each step has another length, and so no graph but chains.
      for (unsigned i = 0; i <= t; ++i) calls.memset(arrived.data(), 0, sizeof(unsigned));
      queue second = calls.fork();
      for (queue* each : {&calls, &second}) {
        klaunch::launch(*each, {1, 1}, meet, arrived.data(), 2, on.counter.data());
        for (int i = 0; i < 3; ++i) klaunch::launch(*each, {1, 1}, filler, unread.data(), 0);
      }
    });
  }
  EXPECT_EQ(on.total(), 24U);
  EXPECT_GE(step.counters().parts, 12U) << step.last_refusal();
}

void append_on_branches(gpu_counter& on, klaunch::replay& step) {
  const auto append = klaunch::kernel::get(on.device, append_digit);
  step([&](queue& calls) {
    klaunch::launch(calls, {1, 1}, append, on.counter.data(), 1);
    queue side = calls.fork();
    klaunch::launch(side, {1, 1}, append, on.counter.data(), 2);
  });
}

TEST_F(gpu_branches, they_fork_from_both_default_streams) {
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread}) {
    gpu_counter on;
    klaunch::replay step{stream};
    for (int t = 0; t < 6; ++t) append_on_branches(on, step);
    EXPECT_EQ(on.counter.download(stream).front(), 121'212'121'212U);
    EXPECT_EQ(step.counters().replays, 2U) << step.last_refusal();
  }
}

TEST_F(gpu_branches, they_become_branches_of_the_callers_capture) {
  gpu_counter on;
  klaunch::replay step{on.stream};
  const auto outer = klaunch::graph::capture(on.device, on.stream, [&] {
    for (int t = 0; t < 2; ++t) append_on_branches(on, step);
  });
  EXPECT_EQ(outer.node_count(), 4U);
  outer.instantiate().launch(on.stream);
  append_on_branches(on, step);
  EXPECT_EQ(on.total(), 121'212U);
}

TEST_F(gpu_branches, a_shared_graph_takes_functions_with_far_larger_arguments) {
  gpu_counter on;
  const auto small = klaunch::kernel::get(on.device, add);
  const auto large = klaunch::kernel::get(on.device, add_last);
  klaunch::replay step{on.stream};
  many_values values{};
  for (unsigned t = 0; t < 64; ++t) {
    values.each[499] = t;
    step([&](queue& calls) {
      for (unsigned i = 0; i < 6; ++i) {
        if (t >= 3 && (t >> i & 1U) != 0) {
          klaunch::launch(calls, {1, 1}, large, on.counter.data(), values);
        } else {
          klaunch::launch(calls, {1, 1}, small, on.counter.data(), t);
        }
      }
    });
  }
  EXPECT_EQ(on.total(), 6U * 63 * 64 / 2);
  EXPECT_GE(step.counters().shared_replays, 59U) << step.last_refusal();
}

}  // namespace
}  // namespace testing_support
