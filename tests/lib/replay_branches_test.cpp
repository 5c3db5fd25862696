// Forks, joins and events, and copies of boxes.
#include <numeric>
#include <set>

#include "tests/lib/noting_kernels.hpp"
#include "tests/support/allocations.hpp"

namespace testing_support {
namespace {

using klaunch::queue;
using testing::ElementsAre;
using orders = std::set<std::vector<int>>;

class replay_branches : public with_noting_kernels {
 protected:
  /// Every order in which the step's kernels run, and then a 9 on the stream. It must be the same
  /// as a graph and on streams.
  orders orders_of(const std::function<void(queue&)>& record) {
    driver.holds_work = true;
    std::array<orders, 2> found;
    for (const std::size_t graphs : {0, 1}) {
      klaunch::replay step{stream, {graphs, 0}};
      for (int t = 0; t < 600; ++t) {
        note(stream, 0);
        step(record);
        note(stream, 9);
        stream.synchronize();
        found[graphs].insert(std::exchange(seen, {}));
      }
      EXPECT_EQ(step.counters().replays, 600 * graphs);
    }
    EXPECT_EQ(found[0], found[1]);
    return found[0];
  }

  void fork_and_join(queue& calls) {
    note(calls, 1);
    queue side = calls.fork();
    note(side, 2);
    note(calls, 3);
    calls.join(side);
    note(calls, 4);
  }
};

TEST_F(replay_branches, a_branch_runs_beside_its_parent_from_the_fork_to_the_join) {
  EXPECT_EQ(orders_of([&](queue& calls) { fork_and_join(calls); }),
            (orders{{0, 1, 2, 3, 4, 9}, {0, 1, 3, 2, 4, 9}}));
}

TEST_F(replay_branches, the_steps_start_and_end_hold_for_every_branch) {
  const auto unjoined = [&](queue& calls) {
    queue side = calls.fork();
    note(side, 1);
    queue nested = side.fork();
    note(nested, 2);
    note(calls, 3);
  };
  EXPECT_EQ(orders_of(unjoined), (orders{{0, 1, 2, 3, 9}, {0, 1, 3, 2, 9}, {0, 3, 1, 2, 9}}));
}

TEST_F(replay_branches, an_event_stands_for_the_calls_before_it_and_no_later_ones) {
  const auto with_event = [&](queue& calls) {
    queue side = calls.fork();
    note(calls, 1);
    const queue::event done = calls.record();
    note(calls, 2);
    side.wait(done);
    side.wait(done);
    side.wait(queue::event{});
    note(side, 3);
  };
  EXPECT_EQ(orders_of(with_event), (orders{{0, 1, 2, 3, 9}, {0, 1, 3, 2, 9}}));
}

TEST_F(replay_branches, order_passes_through_a_branch_that_has_no_calls) {
  const auto relayed = [&](queue& calls) {
    queue first = calls.fork();
    queue relay = calls.fork();
    note(first, 1);
    relay.join(first);
    relay.join(relay);
    calls.join(relay);
    note(calls, 2);
  };
  EXPECT_EQ(orders_of(relayed), (orders{{0, 1, 2, 9}}));
}

TEST_F(replay_branches, the_same_calls_in_another_order_are_another_shape) {
  klaunch::replay step{stream, {4, 0}};
  for (const bool joins : {false, true, false}) {
    step([&](queue& calls) {
      queue side = calls.fork();
      note(side, 1);
      if (joins) calls.join(side);
      note(calls, 2);
    });
  }
  EXPECT_EQ(step.counters().builds, 2U);
}

TEST_F(replay_branches, a_direct_step_uses_only_streams_and_events_and_reuses_them) {
  klaunch::replay step{stream, {0}};
  driver.forget_calls();
  for (int t = 0; t < 3; ++t) {
    step([&](queue& calls) {
      for (int i = 0; i < 100; ++i) fork_and_join(calls);
    });
  }
  EXPECT_EQ(driver.calls("cuGraphCreate"), 0U);
  EXPECT_EQ(driver.calls("cuStreamCreate"), 31U);
  EXPECT_EQ(driver.calls("cuEventCreate"), 201U);
  EXPECT_EQ(step.counters().direct_because.no_graphs, 3U);
}

TEST_F(replay_branches, a_branchs_stream_has_the_attributes_of_the_replays) {
  constexpr auto window = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
  klaunch::replay step{stream, {0}};
  for (const std::size_t bytes : {100, 200}) {
    driver.stream_attributes[stream.handle()][window].accessPolicyWindow.num_bytes = bytes;
    step([&](queue& calls) {
      queue side = calls.fork();
      note(side, 1);
    });
    ASSERT_NE(driver.last_launch.stream, stream.handle());
    EXPECT_EQ(
        driver.stream_attributes[driver.last_launch.stream][window].accessPolicyWindow.num_bytes,
        bytes);
  }
}

TEST_F(replay_branches, a_steady_step_with_branches_allocates_nothing) {
  klaunch::replay step{stream, {4, 0, false}};
  seen.reserve(100);
  const auto record = [&](queue& calls) { fork_and_join(calls); };
  step(record);
  const std::size_t before = allocations();
  step(record);
  EXPECT_EQ(allocations(), before);
}

TEST_F(replay_branches, a_use_of_the_stream_comes_after_every_branch_and_before_what_follows) {
  driver.holds_work = true;
  klaunch::replay step{stream, {4, 0}};
  for (int t = 0; t < 50; ++t) {
    step([&](queue& calls) {
      queue side = calls.fork();
      note(side, 1);
      const queue::event done = side.record();
      note(stream, 2);
      note(side, 3);
      side.wait(done);
      calls.wait(done);
    });
    stream.synchronize();
    EXPECT_THAT(std::exchange(seen, {}), ElementsAre(1, 2, 3));
  }
  EXPECT_EQ(step.counters().direct_because.stream_use, 50U);
}

TEST_F(replay_branches, inside_the_callers_capture_the_branches_join_it) {
  klaunch::replay step{stream, {4, 0}};
  const auto outer = klaunch::graph::capture(device, stream, [&] {
    step([&](queue& calls) {
      queue side = calls.fork();
      note(side, 1);
    });
  });
  EXPECT_EQ(std::pair(seen.size(), outer.node_count()), std::pair(0UL, 1UL));
  EXPECT_EQ(driver.calls("cuStreamWaitEvent"), 2U) << "one to fork, and one to join";
}

TEST_F(replay_branches, a_faulty_call_leaves_the_other_branches_joined) {
  driver.holds_work = true;
  klaunch::replay step{stream, {0}};
  driver.fault = failing("cuLaunchCooperativeKernel", CUDA_ERROR_UNKNOWN);
  const auto faulty = [&](queue& calls) {
    queue side = calls.fork();
    note(side, 1);
    klaunch::launch_cooperative(calls, {1, 1}, kernels[0], 2);
    calls.join(side);
    note(calls, 3);
  };
  for (int t = 0; t < 50; ++t) {
    EXPECT_THROW(step(faulty), klaunch::error);
    note(stream, 9);
    stream.synchronize();
    EXPECT_THAT(std::exchange(seen, {}), ElementsAre(1, 9));
  }
}

TEST_F(replay_branches, a_faulty_call_leaves_nothing_behind_for_the_next_step) {
  klaunch::replay step{stream};
  for (const int number : {1, 1001}) step([&](queue& calls) { note(calls, number); });
  driver.fault = failing("cuLaunchCooperativeKernel", CUDA_ERROR_UNKNOWN);
  const auto faulty = [&](queue& calls) {
    queue side = calls.fork();
    for (const int number : {2, 3}) note(side, number);
    note(calls, 4);
    klaunch::launch_cooperative(calls, {1, 1}, kernels[0], 5);
  };
  EXPECT_THROW(step(faulty), klaunch::error);
  EXPECT_THAT(std::exchange(seen, {}), testing::Contains(4));
  step([&](queue& calls) {
    for (const int number : {6, 7}) note(calls, number);
  });
  EXPECT_THAT(seen, ElementsAre(6, 7));
}

TEST_F(replay_branches, each_layer_waits_only_for_the_one_before) {
  constexpr std::size_t layers = 200;
  klaunch::replay step{stream, {0}};
  step([&](queue& calls) {
    for (std::size_t layer = 0; layer < layers; ++layer) {
      queue left = calls.fork();
      queue right = calls.fork();
      queue unused = calls.fork();
      note(left, 1);
      note(right, 2);
      queue further = right.fork();
      note(further, 3);
      for (queue* each : {&left, &further, &unused}) calls.join(*each);
    }
  });
  EXPECT_LE(driver.calls("cuStreamWaitEvent"), 5 * layers + 40);
}

TEST_F(replay_branches, an_event_that_outlives_its_replay_is_refused) {
  queue::event done;
  std::optional<klaunch::replay> step;
  const auto record = [&](queue& calls) {
    calls.wait(done);
    note(calls, 1);
    done = calls.record();
  };
  step.emplace(stream)(record);
  EXPECT_THROW(step.emplace(stream)(record), std::logic_error);
}

TEST_F(replay_branches, a_queue_of_an_ended_step_and_an_event_of_another_replay_are_refused) {
  klaunch::replay step{stream};
  klaunch::replay other{stream};
  std::optional<queue> kept;
  queue::event done;
  step([&](queue& calls) {
    kept = calls.fork();
    note(calls, 1);
    done = calls.record();
  });
  const auto use_kept = [&] { note(kept.value(), 2); };
  EXPECT_THAT(message_of<std::logic_error>(use_kept), HasSubstr("step has ended"));
  EXPECT_THAT(message_of<std::logic_error>([&] { step([&](queue&) { use_kept(); }); }),
              HasSubstr("step has ended"));
  const auto wait = [&](queue& calls) {
    calls.wait(done);
    note(calls, 3);
  };
  EXPECT_THAT(message_of<std::logic_error>([&] { other(wait); }), HasSubstr("another replay"));
  step(wait);
  EXPECT_THAT(seen, ElementsAre(1, 3));
}

class replay_boxes : public with_stand_in_stream {
 protected:
  replay_boxes() {
    std::vector<char> numbers(from.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    from.upload(stream, numbers);
    to.zero(stream);
  }

  klaunch::buffer<char> from{device, 24};
  klaunch::buffer<char> to{device, 8};
  klaunch::replay step{stream, {4, 0}};
};

TEST_F(replay_boxes, a_2d_copy_takes_rows_and_each_new_one_is_a_shape) {
  for (const int start : {0, 1, 0, 1})
    step([&](queue& calls) { calls.copy_2d(to.data(), 3, from.data() + start, 10, 2, 3); });
  EXPECT_THAT(to.download(stream), ElementsAre(1, 2, 0, 11, 12, 0, 21, 22));
  EXPECT_EQ(std::pair(step.counters().builds, step.counters().patches), std::pair(2UL, 0UL));
}

TEST_F(replay_boxes, a_3d_copy_takes_slices_from_its_position) {
  cudaMemcpy3DParms box{};
  box.dstPtr = {to.data(), 2, 2, 2};
  box.srcPtr = {from.data(), 3, 3, 2};
  box.srcPos = {1, 1, 2};
  box.extent = {2, 1, 2};
  step([&](queue& calls) { calls.copy_3d(box); });
  EXPECT_THAT(to.download(stream), ElementsAre(16, 17, 0, 0, 22, 23, 0, 0));
}

TEST_F(replay_boxes, a_box_with_no_gaps_is_patched_and_an_empty_one_is_no_call) {
  for (const int start : {0, 1})
    step([&](queue& calls) { calls.copy_2d(to.data(), 4, from.data() + start, 4, 4, 2); });
  step([&](queue& calls) { calls.copy_2d(nullptr, 0, nullptr, 0, 4, 0); });
  EXPECT_THAT(to.download(stream), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(std::pair(step.counters().replays, step.counters().patches), std::pair(2UL, 1UL));
}

TEST_F(replay_boxes, a_box_that_does_not_fit_is_refused_at_its_call) {
  std::vector<char> pageable(24);
  const std::vector<std::pair<std::function<void(cudaMemcpy3DParms&)>, const char*>> mistakes{
      {[](auto& box) { box.dstPos.x = 1; }, "2 bytes from byte 1 of a row do not fit a pitch of 2"},
      {[](auto& box) { box.srcPos.x = SIZE_MAX; }, "do not fit a pitch of 3"},
      {[](auto& box) { box.srcPtr.ysize = 1; }, "2 rows from row 0 do not fit a slice"},
      {[](auto& box) { box.extent.depth = 3; }, "past the end of the allocation"},
      {[](auto& box) { box.srcPos.z = 3; }, "past the end of the allocation"},
      {[](auto& box) { box.extent.depth = SIZE_MAX; }, "past the end of all memory"},
      {[&](auto& box) { box.srcPtr.ptr = pageable.data(); }, "pageable"},
      {[&](auto& box) { box.srcArray = reinterpret_cast<cudaArray_t>(&box); }, "queue.capture"}};
  for (const auto& [change, reason] : mistakes) {
    cudaMemcpy3DParms box{};
    box.dstPtr = {to.data(), 2, 2, 2};
    box.srcPtr = {from.data(), 3, 3, 2};
    box.extent = {2, 2, 2};
    change(box);
    EXPECT_THAT(message_of([&] { step([&](queue& calls) { calls.copy_3d(box); }); }),
                HasSubstr(reason));
  }
  EXPECT_THAT(to.download(stream), testing::Each(0));
}

}  // namespace
}  // namespace testing_support
