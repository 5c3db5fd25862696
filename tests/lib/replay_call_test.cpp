// queue.call, on a clock that the tests set.
#include "tests/lib/noting_kernels.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

class replay_call : public with_noting_kernels {
 protected:
  replay_call() {
    driver.clock_ms = [this] { return now_ms; };
  }

  /// Steps of four kernels, a library's one, and one more. Returns how many ran that one at once.
  std::uint64_t run(unsigned steps, float captured_ms, float direct_ms) {
    const std::uint64_t before = step.counters().direct_steps;
    for (unsigned t = 0; t < steps; ++t) {
      step([&](queue& calls) {
        for (const int number : {1, 2, 3, 4}) note(calls, number);
        calls.call([&](cudaStream_t into) {
          now_ms += driver.captures.empty() ? direct_ms : captured_ms;
          note(into, 5);
        });
        note(calls, 6);
      });
      EXPECT_THAT(std::exchange(seen, {}), testing::ElementsAre(1, 2, 3, 4, 5, 6));
    }
    return step.counters().direct_steps - before;
  }

  float now_ms = 0;
  klaunch::replay step{stream};
};

TEST_F(replay_call, it_stays_captured_where_that_is_faster_and_is_seldom_tried_again) {
  EXPECT_EQ(run(1000, 1, 2), 2U + 12U);
  EXPECT_EQ(run(6000, 1, 2), 2 * 12U);
  EXPECT_EQ(step.counters().direct_because.timing, 3 * 12U);
  EXPECT_EQ(step.counters().direct_because.slower, 0U);
}

TEST_F(replay_call, it_runs_at_once_where_that_is_faster_and_the_kernels_keep_a_graph) {
  run(40, 1.2F, 1);
  driver.forget_calls();
  const klaunch::replay_counters before = step.counters();
  EXPECT_EQ(run(100, 1.2F, 1), 100U);
  EXPECT_EQ(step.counters().direct_because.slower - before.direct_because.slower, 100U);
  EXPECT_EQ(step.counters().parts - before.parts, 100U);
  EXPECT_EQ(driver.calls("cuStreamBeginCapture") + driver.calls("cuEventRecord"), 0U);
}

TEST_F(replay_call, it_goes_back_to_capturing_when_the_program_changes) {
  run(1000, 2, 1);
  run(200, 1, 2);
  EXPECT_EQ(run(100, 1, 2), 0U);
}

TEST_F(replay_call, pauses_between_steps_do_not_mislead_it) {
  for (int t = 0; t < 15; ++t) {
    now_ms += t % 2 == 0 ? 500 : 50;
    run(3, 1, 1.1F);
  }
  EXPECT_EQ(run(100, 1, 1.1F), 0U);
}

TEST_F(replay_call, it_never_waits_for_the_gpu) {
  driver.fault = failing("cuEventQuery", CUDA_ERROR_NOT_READY);
  run(40, 2, 1);
  EXPECT_EQ(run(100, 2, 1), 0U);
  driver.fault = nullptr;
  EXPECT_EQ(run(100, 2, 1), 99U);
  EXPECT_EQ(driver.calls("cuEventSynchronize") + driver.calls("cuStreamSynchronize"), 0U);
  EXPECT_EQ(driver.calls("cuThreadExchangeStreamCaptureMode"), 2 * driver.calls("cuEventQuery"));
}

TEST_F(replay_call, work_that_no_graph_can_hold_runs_at_once_from_then_on) {
  driver.fault = failing("cuGraphAddChildGraphNode", CUDA_ERROR_NOT_SUPPORTED);
  run(100, 1, 2);
  EXPECT_EQ(driver.calls("cuStreamBeginCapture"), 3U);
  EXPECT_EQ(step.counters().direct_because.refused, 98U);
  EXPECT_THAT(step.last_refusal(), HasSubstr("cuGraphAddChildGraphNode"));
}

TEST_F(replay_call, a_refusal_that_has_passed_ends_with_the_next_measurement) {
  driver.fault = failing("cuGraphAddChildGraphNode", CUDA_ERROR_OUT_OF_MEMORY);
  run(10, 1, 2);
  driver.fault = nullptr;
  run(1100, 1, 2);
  EXPECT_EQ(run(100, 1, 2), 0U);
}

TEST_F(replay_call, capture_is_never_run_at_once_so_a_step_that_throws_queues_nothing) {
  driver.fault = failing("cuGraphAddChildGraphNode", CUDA_ERROR_NOT_SUPPORTED);
  for (int t = 0; t < 100; ++t) {
    const auto record = [&](queue& calls) {
      note(calls, 1);
      calls.capture([&] { note(stream, 2); });
      if (t == 99) throw std::runtime_error("the caller's own");
    };
    message_of<std::runtime_error>([&] { step(record); });
  }
  EXPECT_EQ(seen.size(), 2 * 99U);
  EXPECT_EQ(driver.calls("cuEventRecord"), 0U);
}

TEST_F(replay_call, with_no_graphs_it_is_never_captured) {
  step = klaunch::replay{stream, {0}};
  run(50, 1, 2);
  EXPECT_EQ(driver.calls("cuStreamBeginCapture"), 0U);
  EXPECT_EQ(step.counters().direct_because.no_graphs, 50U);
}

TEST_F(replay_call, no_event_is_recorded_in_the_callers_capture) {
  const auto outer = klaunch::graph::capture(device, stream, [&] {
    for (int t = 0; t < 50; ++t) step([&](queue& calls) { calls.call([&] { note(stream, 1); }); });
  });
  EXPECT_EQ(outer.node_count(), 50U);
  EXPECT_EQ(driver.calls("cuEventRecord"), 0U);
  EXPECT_EQ(step.counters().direct_because.stream_use, 50U);
}

}  // namespace
}  // namespace testing_support
