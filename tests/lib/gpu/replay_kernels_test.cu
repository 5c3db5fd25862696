// Kernels that launch directly launch in a step too, with what they inherit from the stream.
#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

class raw_stream {
 public:
  raw_stream(unsigned flags, int priority) {
    klaunch::check(cudaStreamCreateWithPriority(&handle_, flags, priority), "a stream");
  }
  ~raw_stream() { EXPECT_EQ(cudaStreamDestroy(handle_), cudaSuccess); }
  raw_stream(const raw_stream&) = delete;
  raw_stream& operator=(const raw_stream&) = delete;

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

using gpu_replay_kernels = with_gpu;
using gpu_refusal_of_kernels = with_gpu;
using gpu_untraceable_attributes = with_gpu;

TEST_F(gpu_replay_kernels, the_stream_check_lets_a_blocking_stream_launch_cooperatively) {
  gpu_counter on;
  const raw_stream blocking(cudaStreamDefault, 0);
  klaunch::replay step{blocking, {4, 0, true}};
  const klaunch::launch_config plain{2, 1};
  const bool has_clusters = klaunch::missing(klaunch::features::clusters, on.device).empty();
  step([&](queue& calls) {
    calls.memset(on.counter.data(), 0, 8);
    const auto kernel = klaunch::kernel::get(on.device, add);
    for (const auto& config : {plain, has_clusters ? plain.with_clusters(2) : plain})
      klaunch::launch_cooperative(calls, config, kernel, on.counter.data(), 3);
  });
  EXPECT_EQ(on.counter.download(blocking).front(), 12U);
}

#if KLAUNCH_HAS_GET_KERNEL
// klaunch learns that it is a CUkernel from a call that refuses it.
TEST_F(gpu_refusal_of_kernels, a_wrapped_context_less_kernel_launches_in_steps_and_graphs) {
  gpu_counter on;
  const klaunch::context_scope current(on.device);
  cudaKernel_t context_less = nullptr;
  ASSERT_EQ(cudaGetKernel(&context_less, reinterpret_cast<const void*>(add)), cudaSuccess);
  const auto kernel =
      klaunch::kernel::wrap<decltype(add)>(on.device, reinterpret_cast<CUfunction>(context_less));
  klaunch::launch(on.stream, {1, 1}, kernel, on.counter.data(), 1000);
  kernel.allow_shared_bytes(40'000);
  klaunch::replay step{on.stream, {4, 1}};
  for (unsigned t = 1; t <= 5; ++t) {
    step([&](queue& calls) {
      klaunch::launch(calls, {1, 1}, kernel, on.counter.data(), t);
      klaunch::launch_cooperative(calls, {1, 1}, kernel, on.counter.data(), t);
    });
  }
  klaunch::graph built{on.device};
  auto* node = built.add_kernel({}, {1, 1}, kernel, on.counter.data(), 0);
  auto executable = built.instantiate();
  executable.set_kernel(node, {1, 1}, kernel, on.counter.data(), 100);
  executable.launch(on.stream);
  EXPECT_EQ(on.total(), 1130U);
  EXPECT_EQ(std::pair(step.counters().replays, step.counters().rebuilds), std::pair(3UL, 0UL));
}
#endif

#if KLAUNCH_HAS_BLOCK_SIZE
#if KLAUNCH_COMPILING_FOR_SM_90
#define IN_PAIRS_OF_512_THREADS __block_size__((512, 1, 1), (2, 1, 1))
#else
#define IN_PAIRS_OF_512_THREADS
#endif

__global__ void IN_PAIRS_OF_512_THREADS count_threads(unsigned long long* total) {
  atomicAdd(total, 1);
}

TEST_F(gpu_refusal_of_kernels, a_grid_of_a_kernel_with_its_own_block_size_counts_clusters) {
  gpu_counter on;
  if (const auto lack = klaunch::missing(klaunch::features::clusters, on.device); !lack.empty())
    GTEST_SKIP() << lack;
  const auto kernel = klaunch::kernel::get(on.device, count_threads);
  const auto send = [&](auto& into, unsigned clusters) {
    klaunch::launch(into, {clusters, 1}, kernel, on.counter.data());
    klaunch::launch_cooperative(into, {clusters, 512}, kernel, on.counter.data());
    klaunch::launch_cooperative(into, {clusters, 1}, kernel, on.counter.data());
  };
  klaunch::replay step{on.stream, {4, 1}};
  for (unsigned clusters = 1; clusters <= 5; ++clusters) {
    on.counter.zero(on.stream);
    send(on.stream, clusters);
    const auto direct = on.total();
    step([&](queue& calls) { send(calls, clusters); });
    EXPECT_EQ(direct, 3 * 1024 * clusters);
    EXPECT_EQ(on.total(), 2 * direct) << clusters;
  }
  EXPECT_EQ(step.counters().replays, 3U) << step.last_refusal();
}

TEST_F(gpu_refusal_of_kernels, the_largest_grid_of_such_a_kernel_is_exact) {
  gpu_counter on;
  if (const auto lack = klaunch::missing(klaunch::features::clusters, on.device); !lack.empty())
    GTEST_SKIP() << lack;
  const auto kernel = klaunch::kernel::get(on.device, count_threads);
  klaunch::replay step{on.stream, {4, 0}};
  const unsigned most = klaunch::max_cooperative_blocks(kernel, 512);
  for (const unsigned threads : {512, 1}) {
    unsigned grid = most + 1;
    const auto send = [&](auto& into) {
      klaunch::launch_cooperative(into, {grid, threads}, kernel, on.counter.data());
    };
    const auto limit =
        HasSubstr(threads == 1 ? "pass that size"
                               : "the largest grid is " + std::to_string(most) + " clusters");
    EXPECT_THAT(message_of([&] { send(on.stream); }), limit);
    if (threads != 1) {
      EXPECT_THAT(message_of([&] { step(send); }), limit);
    }
    grid = most;
    on.counter.zero(on.stream);
    send(on.stream);
    step(send);
    EXPECT_EQ(on.total(), 2 * 1024 * most);
  }
}
#endif

/// Each block counts itself when it starts, and holds its multiprocessor for a while.
__global__ void crowd(unsigned* started, volatile int* has_begun) {
  if (threadIdx.x == 0 && atomicAdd(started, 1) == 0) *has_begun = 1;
  const auto start = klaunch::global_timer_ns();
  while (klaunch::global_timer_ns() - start < 200'000) {
  }
}

__global__ void note_progress(const volatile unsigned* started, unsigned* seen, int /*step*/) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *seen = *started;
}

TEST_F(gpu_untraceable_attributes, a_step_overtakes_other_work_as_its_streams_priority_says) {
  gpu_counter on;
  const klaunch::context_scope current(on.device);
  int lowest = 0;
  int highest = 0;
  ASSERT_EQ(cudaDeviceGetStreamPriorityRange(&lowest, &highest), cudaSuccess);
  const auto crowder = klaunch::kernel::get(on.device, crowd);
  const auto noter = klaunch::kernel::get(on.device, note_progress);
  const unsigned blocks = 500 * klaunch::max_cooperative_blocks(crowder, 1024);
  klaunch::buffer<unsigned> started{on.device, 1};
  klaunch::buffer<unsigned> seen{on.device, 1};
  klaunch::mapped_buffer<int> has_begun{on.device, 1};

  using way = std::tuple<int, std::size_t, bool>;
  for (const auto& [priority, graphs, forks] : {way{lowest, 4, false}, way{highest, 4, false},
                                                way{lowest, 0, true}, way{highest, 0, true}}) {
    const raw_stream stream(cudaStreamNonBlocking, priority);
    klaunch::replay step{stream, {graphs, 0}};
    const auto note = [&, on_a_branch = forks](int t) {
      step([&](queue& calls) {
        queue side = calls.fork();
        for (int i = 0; i < 2; ++i)
          klaunch::launch(on_a_branch ? side : calls, {1, 1024}, noter, started.data(), seen.data(),
                          t);
      });
      return seen.download(stream).front();
    };
    started.upload(on.stream, {0});
    note(0);
    volatile int& begun = *has_begun.data() = 0;
    klaunch::launch(on.stream, {blocks, 1024}, crowder, started.data(), has_begun.data());
    while (begun == 0 && !on.stream.is_idle()) {
    }
    EXPECT_EQ(note(1) < blocks, priority == highest)
        << "at priority " << priority << ", with " << graphs << " graphs";
    on.stream.synchronize();
    EXPECT_EQ(step.counters().replays, graphs / 2);
  }
}

/// The attributes of the first node of each graph that is instantiated while this lives.
class node_spy {
 public:
  node_spy() : table_(klaunch::detail::driver()) {
    seen.clear();
    table_.graph_instantiate_with_flags.status = [](CUgraphExec* made, CUgraph graph, auto flags) {
      CUgraphNode node = nullptr;
      std::size_t count = 1;
      real->graph_get_nodes(graph, &node, &count);
      auto& values = seen.emplace_back();
      for (const CUlaunchAttributeID id : wanted)
        real->graph_kernel_node_get_attribute(node, id, &values[id]);
      return real->graph_instantiate_with_flags.status(made, graph, flags);
    };
    real = klaunch::detail::exchange_driver(&table_);
  }
  ~node_spy() { klaunch::detail::exchange_driver(real); }
  node_spy(const node_spy&) = delete;
  node_spy& operator=(const node_spy&) = delete;

  static inline std::vector<CUlaunchAttributeID> wanted;
  static inline std::vector<launch_attributes> seen;
  static inline const klaunch::detail::driver_table* real = nullptr;

 private:
  klaunch::detail::driver_table table_;
};

TEST_F(gpu_replay_kernels, nodes_get_the_streams_window_and_domain) {
  gpu_counter on;
  if (const auto lack = klaunch::missing(klaunch::features::sync_domains, on.device); !lack.empty())
    GTEST_SKIP() << lack;
  const klaunch::context_scope current(on.device);
  const auto kernel = klaunch::kernel::get(on.device, add);
  klaunch::buffer<char> hot{on.device, 1U << 20U};
  constexpr auto window = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
  node_spy::wanted = {window};
#if KLAUNCH_HAS_SYNC_DOMAINS
  node_spy::wanted.push_back(CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN);
  cudaStreamAttrValue remote{};
  remote.memSyncDomain = cudaLaunchMemSyncDomainRemote;
  ASSERT_EQ(cudaStreamSetAttribute(on.stream, cudaLaunchAttributeMemSyncDomain, &remote),
            cudaSuccess);
#endif
  const node_spy spy;
  klaunch::replay step{on.stream, {4, 0}};
  for (const std::size_t bytes : {hot.size(), hot.size(), hot.size() / 2}) {
    cudaStreamAttrValue value{};
    value.accessPolicyWindow = {hot.data(), bytes, 0.5F, cudaAccessPropertyPersisting,
                                cudaAccessPropertyStreaming};
    ASSERT_EQ(cudaStreamSetAttribute(on.stream, cudaStreamAttributeAccessPolicyWindow, &value),
              cudaSuccess);
    step([&](queue& calls) { klaunch::launch(calls, {1, 1}, kernel, on.counter.data(), bytes); });
    ASSERT_FALSE(node_spy::seen.empty()) << step.last_refusal();
    const CUaccessPolicyWindow& carried = node_spy::seen.back().at(window).accessPolicyWindow;
    EXPECT_EQ(
        std::tuple(carried.base_ptr, carried.num_bytes, carried.hitRatio, carried.missProp),
        std::tuple(static_cast<void*>(hot.data()), bytes, 0.5F, CU_ACCESS_PROPERTY_STREAMING));
#if KLAUNCH_HAS_SYNC_DOMAINS
    EXPECT_EQ(node_spy::seen.back().at(CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN).memSyncDomain,
              CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE);
#endif
  }
  EXPECT_EQ(on.total(), 5 * hot.size() / 2);
  EXPECT_EQ(std::pair(step.counters().builds, step.counters().replays), std::pair(2UL, 3UL));
}

}  // namespace
}  // namespace testing_support
