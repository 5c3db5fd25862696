// Fails each driver call in turn, through a program that uses the whole library.
#include <set>

#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

void fill(klaunch::span<int> /*values*/) {}
void nothing() {}
void take(int /*value*/) {}

void use_launches(const klaunch::device& device, const klaunch::stream& stream) {
  klaunch::buffer<int> values{device, 4};
  const klaunch::mapped_buffer<int> mapped{device, 4};
  values.upload(stream, {1, 2, 3, 4});
  values.zero(stream);
  klaunch::event start{device};
  start.record(stream);

  const auto kernel = klaunch::kernel::get(device, fill);
  kernel.allow_shared_bytes(64 * 1024);
  klaunch::launch(stream, {1, 1}, kernel, klaunch::span<int>(values.data(), 4));
  klaunch::launch(stream, klaunch::launch_config{2, 1}.with_dependent_launch(), kernel, values);
  const auto wrapped = klaunch::kernel::wrap<void(klaunch::span<int>)>(device, kernel.function());
  klaunch::launch_cooperative(stream, {klaunch::max_cooperative_blocks(wrapped, 32), 32}, wrapped,
                              values);
  start.synchronize();
  static_cast<void>(start.milliseconds_since(start));
  static_cast<void>(values.download(stream));
  static_cast<void>(stream.is_idle());
}

void use_graphs(const klaunch::device& device, const klaunch::stream& stream) {
  const auto kernel = klaunch::kernel::get(device, nothing);
  const auto captured =
      klaunch::graph::capture(device, stream, [&] { klaunch::launch(stream, {1, 1}, kernel); });
  auto executable = captured.instantiate();
  executable.upload(stream);
  executable.update(captured);
  executable.launch(stream);

  klaunch::graph built{device};
  auto* first = built.add_kernel({}, klaunch::launch_config{2, 1}.with_clusters(2), kernel);
  built.add_edge(first, built.add_cooperative_kernel({}, {1, 1}, kernel));
  if (KLAUNCH_HAS_PROGRAMMATIC_EDGES) {
    built.add_kernel({first}, klaunch::launch_config{1, 1}.with_dependent_launch(), kernel);
  }
  if (KLAUNCH_HAS_WHILE_NODES) built.add_while({first});
  built.write_dot("not written by the stand-in");
  static_cast<void>(built.node_count());
  built.instantiate().set_kernel(first, {1, 1}, kernel);
}

void use_partitions(stand_in& driver, const klaunch::device& device) {
  const klaunch::stream stream{klaunch::context::wrap(driver.make_green_context(2))};
  klaunch::max_cooperative_blocks(stream, klaunch::launch_config{2, 1}.with_clusters(2),
                                  klaunch::kernel::get(device, nothing));
}

void use_everything(stand_in& driver) {
  driver.simulate(take, [](int) {}, "take");
  const auto device = klaunch::device::get(0);
  static_cast<void>(device.name() + device.pci_bus_id() + std::to_string(device.memory_bytes()));
  const klaunch::stream stream{device};
  use_launches(device, stream);
  use_graphs(device, stream);
  use_partitions(driver, device);

  const auto loaded = klaunch::module::load(klaunch::context::create(device), image_file("fatbin"));
  klaunch::launch(nullptr, {1, 1}, loaded.kernel<void(int)>("take"), 1);
  static_cast<void>(loaded.kernel_names());
  driver.table.graph_instantiate_with_flags.status = nullptr;
  driver.table.graph_exec_update_with_info.status = nullptr;
  const klaunch::graph empty(device);
  empty.instantiate().update(empty);
}

/// One direct step, one that builds, and one that patches. Step t copies t + 1 to result t.
struct replayed_steps {
  void run() {
    klaunch::replay step{stream.handle(), {1, 1}};
    for (; finished < 3; ++finished) {
      step([&](klaunch::queue& queue) {
        klaunch::launch(queue, {finished + 1, 1}, kernel);
        klaunch::queue side = queue.fork();
        side.memset(byte.data(), static_cast<int>(finished) + 1, 1);
        queue.copy_2d(box.data(), 2, box.data() + 1, 2, 1, 2);
        queue.join(side);
        queue.capture([&](cudaStream_t into) {
          inner.launch(into);
          klaunch::detail::driver().memcpy_any(reinterpret_cast<CUdeviceptr>(byte.data()),
                                               reinterpret_cast<CUdeviceptr>(byte.data()), 1, into);
        });
        queue.copy(results.data() + finished, byte.data(), 1);
      });
    }
  }

  klaunch::device device = klaunch::device::get(0);
  klaunch::stream stream{device};
  klaunch::kernel::handle<void()> kernel = klaunch::kernel::get(device, nothing);
  klaunch::executable_graph inner = klaunch::graph::capture(device, stream, [&] {
                                      klaunch::launch(stream, {1, 1}, kernel);
                                    }).instantiate();
  klaunch::buffer<char> byte{device, 1};
  klaunch::buffer<char> box{device, 4};
  klaunch::buffer<char> results{device, 3};
  unsigned finished = 0;
};

/// Makes call number `victim` from now fail, and notes its name.
struct one_fault {
  one_fault(stand_in& driver, std::size_t victim) {
    klaunch::device::count();
    testing::internal::CaptureStderr();
    // Equal clean-up failures in a row are printed once.
    klaunch::detail::check_cleanup(CUDA_ERROR_NO_DEVICE, "an earlier call");
    driver.fault = [this, victim](std::string_view name) {
      if (seen++ != victim) return CUDA_SUCCESS;
      failed = name;
      return CUDA_ERROR_UNKNOWN;
    };
  }

  std::string failed;
  std::size_t seen = 0;
};

TEST(faults, these_programs_reach_every_entry_point) {
  stand_in driver;
  replayed_steps().run();
  use_everything(driver);
  std::set<std::string_view> unused;
  for (const auto& [name, count] : driver.call_counts) {
    if (count == 0) unused.insert(name);
  }
  std::set<std::string_view> expected{"cuGraphDestroyNode", "cuGetErrorName", "cuGetErrorString"};
  if (!KLAUNCH_HAS_WHILE_NODES)
    expected.insert({"cuGraphAddNode", "cuGraphConditionalHandleCreate"});
  if (!KLAUNCH_HAS_GREEN_CONTEXTS) expected.insert("cuCtxGetDevResource");
  // replay_parity_test.cpp and replay_call_test.cpp reach these.
  expected.insert({"cuKernelGetFunction", "cuEventQuery", "cuThreadExchangeStreamCaptureMode"});
  EXPECT_EQ(unused, expected);
  EXPECT_EQ(driver.leaks(), 0U);
}

TEST(faults, each_call_that_fails_is_reported_by_name_and_nothing_leaks) {
  std::vector<std::string> unreported;
  std::size_t failures = 0;
  for (std::size_t victim = 0; victim == failures; ++victim) {
    stand_in driver;
    one_fault fault(driver, victim);
    const std::string& failed = fault.failed;
    std::string report = message_of([&] { use_everything(driver); });
    report += testing::internal::GetCapturedStderr();
    if (failed.empty()) break;
    ++failures;
    const char* name = failed == "cudaGetFuncBySymbol" ? "cudaError" : "CUDA_ERROR_";
    if (report.find(failed + " failed with " + name) == std::string::npos)
      unreported.push_back(failed);
    EXPECT_EQ(driver.leaks(), 0U) << "call " << victim << ", " << failed;
  }
  EXPECT_GT(failures, 150U);
  // The trial node of a signature check, which has another way to find out.
  EXPECT_THAT(unreported, testing::ElementsAre("cuGraphAddKernelNode"));
}

TEST(faults, a_replay_reports_each_call_that_fails_or_gets_the_right_result_without_it) {
  std::size_t failures = 0;
  std::size_t survived = 0;
  for (std::size_t victim = 0; victim == failures; ++victim) {
    stand_in driver;
    {
      replayed_steps program;
      one_fault fault(driver, victim);
      const std::string report = message_of([&] { program.run(); });
      testing::internal::GetCapturedStderr();
      driver.fault = nullptr;
      if (!fault.failed.empty()) ++failures;
      if (program.finished == 3) {
        ++survived;
        EXPECT_THAT(program.results.download(program.stream), testing::ElementsAre(1, 2, 3))
            << fault.failed;
      } else {
        EXPECT_THAT(report, HasSubstr(fault.failed + " failed with CUDA_ERROR_UNKNOWN"));
      }
    }
    EXPECT_EQ(driver.leaks(), 0U) << "call " << victim;
  }
  EXPECT_GT(survived, 15U);
  EXPECT_GT(failures, survived + 30);
}

}  // namespace
}  // namespace testing_support
