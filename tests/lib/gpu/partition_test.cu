// Green contexts, and the limits of cooperative launches.
#include <numeric>

#include "tests/lib/gpu/driver_function.hpp"
#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

/// The largest grid is taken directly, in a step and in a graph. One cluster more is refused by
/// all.
void expect_exact_limit(const klaunch::stream& stream, klaunch::launch_config config) {
  gpu_counter on;
  klaunch::buffer<unsigned long long> arrived{on.device, 1};
  const auto kernel = klaunch::kernel::get(on.device, meet);
  const unsigned most = klaunch::max_cooperative_blocks(stream, config, kernel);
  const auto send = [&](auto& into) {
    klaunch::launch_cooperative(into, config, kernel, arrived.data(), on.counter.data());
  };
  klaunch::replay step{stream, {4, 0}};
  klaunch::graph built{stream.home()};
  const std::vector<std::function<void()>> ways{
      [&] { send(stream); }, [&] { step(send); },
      [&] {
        built.add_cooperative_kernel({}, config, kernel, arrived.data(), on.counter.data());
        built.instantiate().launch(stream);
      }};
  for (const auto& way : ways) {
    config.grid = most + std::max(config.cluster.x, 1U);
    EXPECT_THAT(message_of(way), HasSubstr("grid is " + std::to_string(most) + " blocks"));
    config.grid = most;
    arrived.zero(stream);
    way();
    stream.synchronize();
  }
  EXPECT_EQ(on.total(), ways.size() * most);
  EXPECT_EQ(step.counters().replays, 1U) << step.last_refusal();
}

using gpu_untraceable_clusters = with_gpu;

TEST_F(gpu_untraceable_clusters, the_largest_cooperative_grid_is_exact) {
  const auto device = klaunch::device::get(0);
  if (const auto lack = klaunch::missing(klaunch::features::clusters, device); !lack.empty())
    GTEST_SKIP() << lack;
  for (const unsigned cluster : {2, 3, 8}) {
    for (const unsigned threads : {32, 1024})
      expect_exact_limit(klaunch::stream(device),
                         klaunch::launch_config{1, threads}.with_clusters(cluster));
  }
}

#if KLAUNCH_HAS_GREEN_CONTEXTS

__global__ void mark_multiprocessor(int* marks) {
  unsigned id = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  atomicExch(marks + id, 1);
}

/// The smallest partition of device 0, of at least 8 multiprocessors.
class green_context {
 public:
  green_context() {
    CUdevResource whole{};
    CUdevResource rest{};
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CALL_DRIVER(cuDeviceGetDevResource, device_.handle(), &whole, CU_DEV_RESOURCE_TYPE_SM);
    CALL_DRIVER(cuDevSmResourceSplitByCount, &part_, &parts, &whole, &rest, 0, 8);
    CALL_DRIVER(cuDevResourceGenerateDesc, &description, &part_, 1);
    CALL_DRIVER(cuGreenCtxCreate, &green_, description, device_.handle(),
                CU_GREEN_CTX_DEFAULT_STREAM);
    CALL_DRIVER(cuCtxFromGreenCtx, &handle_, green_);
  }
  ~green_context() { EXPECT_NO_THROW(CALL_DRIVER(cuGreenCtxDestroy, green_)); }
  green_context(const green_context&) = delete;
  green_context& operator=(const green_context&) = delete;

  [[nodiscard]] klaunch::context context() const { return klaunch::context::wrap(handle_); }
  [[nodiscard]] unsigned multiprocessors() const { return part_.sm.smCount; }

 private:
  klaunch::device device_ = klaunch::device::get(0);
  CUdevResource part_{};
  CUgreenCtx green_ = nullptr;
  CUcontext handle_ = nullptr;
};

class gpu_untraceable_partition : public with_gpu {
 protected:
  void SetUp() override {
    with_gpu::SetUp();
    if (IsSkipped()) return;
    const auto lack = klaunch::missing(klaunch::features::green_contexts, klaunch::device::get(0));
    if (!lack.empty()) GTEST_SKIP() << lack;
  }
};

TEST_F(gpu_untraceable_partition, steps_and_graphs_stay_in_it_as_direct_launches_do) {
  const green_context green;
  const auto device = klaunch::device::get(0);
  const klaunch::stream stream{green.context()};
  klaunch::buffer<int> marks{device, 1024};
  const auto kernel = klaunch::kernel::get(device, mark_multiprocessor);
  klaunch::launch_config config{4096, 256};
  const auto send = [&](auto& into) { klaunch::launch(into, config, kernel, marks.data()); };
  const auto multiprocessors_of = [&](const auto& work) {
    marks.zero(stream);
    work();
    const auto all = marks.download(stream);
    return static_cast<unsigned>(std::accumulate(all.begin(), all.end(), 0));
  };
  ASSERT_EQ(multiprocessors_of([&] { send(stream); }), green.multiprocessors());

  klaunch::replay step{stream.handle(), {4, 1}};
  for (int t = 0; t < 6; ++t, ++config.grid.x) {
    const auto record = [&](queue& calls) {
      send(calls);
      calls.capture([&] { send(stream); });
    };
    EXPECT_EQ(multiprocessors_of([&] { step(record); }), green.multiprocessors()) << t;
  }
  EXPECT_EQ(std::pair(step.counters().replays, step.counters().rebuilds), std::pair(4UL, 0UL))
      << step.last_refusal();

  klaunch::graph built{green.context()};
  auto* node = built.add_kernel({}, config, kernel, marks.data());
  auto executable = built.instantiate();
  executable.set_kernel(node, {4097, 256}, kernel, marks.data());
  EXPECT_EQ(multiprocessors_of([&] { executable.launch(stream); }), green.multiprocessors());
  executable = klaunch::graph::capture(device, stream, [&] { send(stream); }).instantiate();
  EXPECT_EQ(multiprocessors_of([&] { executable.launch(stream); }), green.multiprocessors());

  klaunch::graph outside{device};
  outside.add_kernel({}, config, kernel, marks.data());
  EXPECT_THAT(message_of([&] { outside.instantiate().launch(stream); }), HasSubstr("outside it"));
}

TEST_F(gpu_untraceable_partition, branches_stay_in_it_on_streams_and_in_a_graph) {
  const green_context green;
  const auto device = klaunch::device::get(0);
  const klaunch::stream stream{green.context()};
  klaunch::buffer<int> marks{device, 1024};
  const auto kernel = klaunch::kernel::get(device, mark_multiprocessor);
  klaunch::replay step{stream.handle()};
  marks.zero(stream);
  for (int t = 0; t < 10; ++t) {
    step([&](queue& calls) {
      queue side = calls.fork();
      for (queue* each : {&calls, &side}) klaunch::launch(*each, {4096, 256}, kernel, marks.data());
    });
  }
  const auto all = marks.download(stream);
  EXPECT_EQ(std::accumulate(all.begin(), all.end(), 0), static_cast<int>(green.multiprocessors()));
  EXPECT_EQ(step.counters().replays, 6U) << step.last_refusal();
}

TEST_F(gpu_untraceable_partition, the_largest_cooperative_grid_is_exact) {
  const green_context green;
  const klaunch::stream stream{green.context()};
  const klaunch::launch_config plain{1, 128};
  expect_exact_limit(stream, plain);
  if (klaunch::missing(klaunch::features::clusters, stream.home()).empty())
    expect_exact_limit(stream, plain.with_clusters(2));
  const auto bound = klaunch::kernel::get(green.context(), meet);
  EXPECT_EQ(klaunch::max_cooperative_blocks(bound, 128),
            klaunch::max_cooperative_blocks(stream, plain, bound));
}

#endif

}  // namespace
}  // namespace testing_support
