#include <unistd.h>

#include <cub/device/device_reduce.cuh>

#include "tests/lib/gpu/step_kernels.hpp"
#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

__global__ void hold(const volatile int* released) {
  const auto start = klaunch::global_timer_ns();
  while (*released == 0 && klaunch::global_timer_ns() - start < 5'000'000'000) {
  }
}

__global__ void IN_CLUSTERS_OF_2 count_pairs(unsigned long long* total) { atomicAdd(total, 1); }

struct gpu_steps : gpu_counter {
  klaunch::kernel::handle<decltype(append_digit)> append =
      klaunch::kernel::get(device, append_digit);
  /// Builds a graph at once.
  klaunch::replay step{stream, {4, 0}};

  void append_in_a_step(klaunch::replay& through, unsigned digit) {
    through([&](queue& calls) { klaunch::launch(calls, {1, 1}, append, counter.data(), digit); });
  }
};

using gpu_replay = with_gpu;
using gpu_refusal_in_steps = with_gpu;

TEST_F(gpu_replay, takes_a_plain_stream_and_both_default_streams) {
  gpu_steps on;
  unsigned digit = 0;
  for (cudaStream_t stream : {on.stream.handle(), cudaStream_t{}, cudaStreamPerThread}) {
    klaunch::replay step{stream, {4, 0}};
    on.append_in_a_step(step, ++digit);
    step([&](queue& calls) {
      calls.capture([&](cudaStream_t into) { add_with_chevrons(into, on.counter.data(), 1); });
    });
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    EXPECT_EQ(step.counters().replays, 2U) << step.last_refusal();
  }
  EXPECT_EQ(on.total(), 234U);
}

TEST_F(gpu_replay, inside_the_callers_capture_it_adds_plain_nodes) {
  gpu_steps on;
  const auto outer = klaunch::graph::capture(on.device, on.stream, [&] {
    klaunch::replay made_here{on.stream.handle(), {4, 0}};
    on.append_in_a_step(made_here, 1);
    on.step([&](queue& calls) {
      klaunch::launch(calls, {1, 1}, on.append, on.counter.data(), 2);
      calls.capture([&] { add_with_chevrons(on.stream, on.counter.data(), 5); });
    });
  });
  EXPECT_EQ(outer.node_count(), 3U);
  const auto executable = outer.instantiate();
  executable.launch(on.stream);
  EXPECT_EQ(on.total(), 17U);
}

TEST_F(gpu_replay, a_cub_reduction_of_changing_size_enters_through_capture) {
  gpu_steps on;
  constexpr int most = 1024 * 1024;
  klaunch::buffer<int> ones{on.device, most};
  ones.upload(on.stream, std::vector<int>(most, 1));
  klaunch::buffer<char> scratch{on.device, most};
  const std::vector<int> sizes{10, 20, most, most / 2, 30, most - 1};
  klaunch::buffer<int> sums{on.device, sizes.size()};
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    on.step([&](queue& calls) {
      calls.capture([&](cudaStream_t into) {
        std::size_t bytes = scratch.size();
        klaunch::check(cub::DeviceReduce::Sum(scratch.data(), bytes, ones.data(), sums.data() + t,
                                              sizes[t], into),
                       "Sum");
      });
    });
  }
  EXPECT_EQ(sums.download(on.stream), sizes);
  EXPECT_EQ(on.step.counters().replays, sizes.size());
}

TEST_F(gpu_refusal_in_steps, a_kernels_own_clusters_are_patched_and_checked) {
  gpu_steps on;
  if (const auto lack = klaunch::missing(klaunch::features::clusters, on.device); !lack.empty())
    GTEST_SKIP() << lack;
  const auto pairs = klaunch::kernel::get(on.device, count_pairs);
  const auto send = [&](unsigned blocks) {
    on.step([&](queue& calls) {
      klaunch::launch(calls, {2, 1}, pairs, on.counter.data());
      klaunch::launch(calls, {blocks, 1}, pairs, on.counter.data());
    });
  };
  send(2);
  EXPECT_THAT(message_of([&] { send(3); }), HasSubstr("does not divide"));
  send(6);
  EXPECT_EQ(on.total(), 12U);
  EXPECT_EQ(on.step.counters().replays, 2U) << on.step.last_refusal();
}

TEST_F(gpu_replay, a_captured_copy_takes_pinned_memory_and_refuses_pageable) {
  gpu_steps on;
  const auto copy_from = [&](const unsigned long long* value, cudaMemcpyKind kind) {
    on.step([&](queue& calls) {
      calls.capture([&](cudaStream_t into) {
        klaunch::check(cudaMemcpyAsync(on.counter.data(), value, sizeof *value, kind, into),
                       "copy");
      });
    });
  };
  const unsigned long long pageable = 1;
  klaunch::mapped_buffer<unsigned long long> pinned{on.device, 1};
  for (const auto kind : {cudaMemcpyHostToDevice, cudaMemcpyDefault}) {
    EXPECT_THAT(message_of([&] { copy_from(&pageable, kind); }), HasSubstr("pageable"));
    *pinned.data() = 5 + kind;
    copy_from(pinned.data(), kind);
    EXPECT_EQ(on.total(), *pinned.data());
  }
}

TEST_F(gpu_refusal_in_steps, large_managed_and_pooled_operands_change_and_the_old_ones_are_freed) {
  gpu_steps on;
  for (int t = 0; t < 12; ++t) {
    const std::size_t bytes = (std::size_t{4} << (2U * t)) + t;
    void* middle = nullptr;
    klaunch::check(t % 3 == 0   ? cudaMalloc(&middle, bytes)
                   : t % 3 == 1 ? cudaMallocManaged(&middle, bytes)
                                : cudaMallocAsync(&middle, bytes, on.stream),
                   "an allocation");
    const std::unique_ptr<void, decltype(&cudaFree)> owner(middle, cudaFree);
    klaunch::buffer<char> result{on.device, bytes};
    on.step([&](queue& calls) {
      calls.memset(middle, t + 1, bytes);
      calls.copy(result.data(), middle, bytes);
    });
    EXPECT_TRUE(result.download(on.stream) == std::vector<char>(bytes, static_cast<char>(t + 1)))
        << t;
  }
  EXPECT_EQ(on.step.counters().replays, 12U) << on.step.last_refusal();
}

TEST_F(gpu_refusal_in_steps, captured_work_with_other_edges_is_rebuilt) {
  gpu_steps on;
  const klaunch::stream side{on.device};
  klaunch::event edge{on.device};
  klaunch::buffer<unsigned long long> aside{on.device, 1};
  aside.zero(on.stream);
  const auto join = [&](cudaStream_t from, cudaStream_t to) {
    edge.record(from);
    klaunch::check(cudaStreamWaitEvent(to, edge.handle()), "cudaStreamWaitEvent");
  };
  for (const bool forks : {false, true, false}) {
    on.step([&](queue& calls) {
      calls.capture([&](cudaStream_t into) {
        if (forks) join(into, side);
        add_with_chevrons(into, on.counter.data(), 1);
        add_with_chevrons(forks ? side.handle() : into, aside.data(), 2);
        if (forks) join(side, into);
      });
    });
  }
  EXPECT_EQ(on.total(), 3U);
  EXPECT_EQ(aside.download(on.stream).front(), 6U);
  EXPECT_EQ(on.step.counters().rebuilds, 2U);
}

void add_with_a_workspace(cudaStream_t stream, unsigned long long* counter) {
  void* workspace = nullptr;
  klaunch::check(cudaMallocAsync(&workspace, 64, stream), "cudaMallocAsync");
  add_with_chevrons(stream, counter, 1);
  klaunch::check(cudaFreeAsync(workspace, stream), "cudaFreeAsync");
}

TEST_F(gpu_refusal_in_steps, foreign_work_that_allocates_still_runs) {
  gpu_steps on;
  for (unsigned digit = 1; digit <= 3; ++digit) {
    on.step([&](queue& calls) {
      klaunch::launch(calls, {1, 1}, on.append, on.counter.data(), digit);
      calls.capture([&](cudaStream_t into) { add_with_a_workspace(into, on.counter.data()); });
    });
  }
  EXPECT_EQ(on.total(), 234U);
  EXPECT_THAT(on.step.last_refusal(), HasSubstr("cuGraphAddChildGraphNode"));
}

TEST_F(gpu_refusal_in_steps, a_call_that_allocates_runs_at_once_after_its_first_step) {
  gpu_steps on;
  for (int t = 0; t < 5; ++t) {
    on.step([&](queue& calls) {
      klaunch::launch(calls, {1, 1}, on.append, on.counter.data(), 1);
      calls.call([&](cudaStream_t into) { add_with_a_workspace(into, on.counter.data()); });
    });
  }
  EXPECT_EQ(on.total(), 22'222U);
  EXPECT_EQ(on.step.counters().direct_because.refused, 5U);
}

TEST_F(gpu_replay, calls_keep_their_order_through_the_timing_of_both_ways) {
  gpu_steps on;
  unsigned long long expected = 0;
  for (unsigned t = 0; t < 100; ++t) {
    on.step([&](queue& calls) {
      for (int i = 0; i < 5; ++i) klaunch::launch(calls, {1, 1}, on.append, on.counter.data(), t);
      calls.call([&](cudaStream_t into) { add_with_chevrons(into, on.counter.data(), t); });
    });
    expected = expected * 100'000 + 11'112ULL * t;
  }
  EXPECT_EQ(on.total(), expected);
  EXPECT_EQ(on.step.counters().direct_because.timing, 12U);
}

using gpu_untraceable_replay = with_gpu;

TEST_F(gpu_untraceable_replay, queued_steps_keep_their_values_through_patches_and_destruction) {
  gpu_steps on;
  klaunch::mapped_buffer<int> released{on.device, 1};
  *released.data() = 0;
  on.append_in_a_step(on.step, 1);
  klaunch::launch(on.stream, {1, 1}, klaunch::kernel::get(on.device, hold), released.data());
  for (unsigned digit = 2; digit <= 4; ++digit) on.append_in_a_step(on.step, digit);
  klaunch::launch(on.stream, {1, 1}, on.append, on.counter.data(), 5);
  on.append_in_a_step(on.step, 6);
  on.step.clear();
  EXPECT_FALSE(on.stream.is_idle());
  *static_cast<volatile int*>(released.data()) = 1;
  EXPECT_EQ(on.total(), 123'456U);
}

std::pair<long, long> host_and_device_bytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  std::size_t free = 0;
  std::size_t total = 0;
  klaunch::check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return {pages * sysconf(_SC_PAGESIZE), static_cast<long>(total - free)};
}

/// `run(steps)` returns once they have finished.
void expect_flat_memory_over_a_million_steps(const std::function<void(unsigned)>& run) {
  run(50'000);
  const auto settled = host_and_device_bytes();
  run(1'000'000);
  const auto later = host_and_device_bytes();
  std::cout << "growth in bytes: host " << later.first - settled.first << ", device "
            << later.second - settled.second << '\n';
  // The smallest allocation, leaked in each step, would be 32 MB.
  EXPECT_LT(later.first - settled.first, 4 * 1024 * 1024);
  EXPECT_LT(later.second - settled.second, 4 * 1024 * 1024);
}

template <int Function>
__global__ void add_as(unsigned long long* total, unsigned amount) {
  *total += amount + Function;
}

TEST_F(gpu_untraceable_replay, memory_stays_flat_over_a_million_steps_that_never_repeat) {
  gpu_counter on;
  std::vector<klaunch::kernel::handle<void(unsigned long long*, unsigned)>> kernels;
  for (auto* entry :
       {add_as<0>, add_as<1>, add_as<2>, add_as<3>, add_as<4>, add_as<5>, add_as<6>, add_as<7>}) {
    kernels.push_back(klaunch::kernel::get(on.device, entry));
  }
  klaunch::replay step{on.stream};
  unsigned long long expected = 0;
  unsigned t = 0;
  // The functions spell the step's number. Every 16th step has another length, and goes as chains.
  expect_flat_memory_over_a_million_steps([&](unsigned steps) {
    for (const unsigned end = t + steps; t != end; ++t) {
      step([&](queue& calls) {
        for (unsigned i = 0; i < (t % 16 == 0 ? 8 + t / 16 % 13 : 7); ++i) {
          const unsigned function = t >> (3 * (i % 7)) & 7U;
          klaunch::launch(calls, {1, 1}, kernels[function], on.counter.data(), t);
          expected += t + function;
        }
      });
    }
    EXPECT_EQ(on.total(), expected);
  });
  EXPECT_EQ(step.counters().builds, 0U);
  EXPECT_GT(step.counters().shared_replays, 950'000U);
  EXPECT_GT(step.counters().parts, 10'000U);
}

TEST_F(gpu_untraceable_replay, memory_stays_flat_over_a_million_steps) {
  gpu_steps on;
  const auto adder = klaunch::kernel::get(on.device, add);
  unsigned long long expected = 0;
  // Every node is patched in every step, and every 100 steps a shape is evicted.
  expect_flat_memory_over_a_million_steps([&](unsigned steps) {
    for (unsigned t = 0; t < steps; ++t) {
      on.step([&](queue& calls) {
        for (unsigned i = 0; i <= t / 100 % 5; ++i) {
          klaunch::launch(calls, {1, 1}, adder, on.counter.data(), t);
          expected += t;
        }
      });
    }
    EXPECT_EQ(on.total(), expected);
  });
  EXPECT_GT(on.step.counters().evictions, 10'000U);
}

}  // namespace
}  // namespace testing_support
