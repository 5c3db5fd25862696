#include "bench/harness/sampling/gate.hpp"

#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/support/fixtures.hpp"

namespace launchbench {
namespace {

using namespace std::chrono_literals;
using namespace testing_support;

using gpu_gate = with_gpu;

// The first launch loads the kernel's module, which must not happen behind the gate.
void load_add(gpu_counter& on) {
  add_with_chevrons(on.stream, on.counter.data(), 0);
  on.stream.synchronize();
}

TEST_F(gpu_gate, holds_work_until_it_opens) {
  gpu_counter on;
  load_add(on);
  gate barrier({on.device, on.stream}, 60s);
  const klaunch::stream beside{on.device};
  EXPECT_TRUE(barrier.hold_while([&] {
    add_with_chevrons(on.stream, on.counter.data(), 1);
    EXPECT_EQ(on.counter.download(beside).front(), 0U);
  }));
  EXPECT_EQ(on.total(), 1U);
}

TEST_F(gpu_gate, times_out_behind_a_full_queue_and_says_so) {
  gpu_counter on;
  load_add(on);
  gate barrier({on.device, on.stream}, 50ms);
  EXPECT_FALSE(barrier.hold_while([&] {
    for (int i = 0; i < 20'000; ++i) add_with_chevrons(on.stream, on.counter.data(), 1);
  }));
  EXPECT_EQ(on.total(), 20'000U);
}

TEST_F(gpu_gate, opens_when_filling_throws) {
  const gpu_counter on;
  // A gate left shut would outlast the test's own time-out.
  gate barrier({on.device, on.stream}, 1h);
  EXPECT_THROW(static_cast<void>(barrier.hold_while([] { throw std::logic_error("stop"); })),
               std::logic_error);
  on.stream.synchronize();
}

}  // namespace
}  // namespace launchbench
