// Steps whose functions change.
#include "tests/lib/noting_kernels.hpp"
#include "tests/support/allocations.hpp"

namespace testing_support {
namespace {

using klaunch::queue;

class replay_shapes : public with_noting_kernels {
 protected:
  // The GPU is busy, unless a test takes this away.
  replay_shapes() { driver.fault = failing("cuEventQuery", CUDA_ERROR_NOT_READY); }
  void TearDown() override { EXPECT_TRUE(seen == sent); }

  /// A step whose functions `shape` picks, and whose arguments are new.
  void record(queue& calls, unsigned shape, unsigned length) {
    std::minstd_rand functions(1 + shape * 7919);
    for (unsigned i = 0; i < length; ++i) note(calls, next(static_cast<int>(functions() / 16 % 8)));
  }
  void send(klaunch::replay& through, unsigned shape, unsigned length = 32) {
    through([&](queue& calls) { record(calls, shape, length); });
  }
  int next(int function) {
    return sent.emplace_back(1000 * function + static_cast<int>(sent.size() % 999));
  }
  [[nodiscard]] std::size_t instantiations() const {
    return driver.calls("cuGraphInstantiateWithFlags");
  }

  std::vector<int> sent;
  // Its check of the stream would allocate.
  klaunch::replay step{stream, {16, 2, false}};
};

TEST_F(replay_shapes, shapes_that_never_repeat_share_one_graph) {
  for (unsigned t = 0; t < 500; ++t) send(step, t);
  const auto& counted = step.counters();
  EXPECT_EQ(std::tuple(counted.direct_because.new_shape, counted.shared_replays, counted.replays,
                       counted.shared_builds, counted.builds),
            std::tuple(2U, 498U, 498U, 1U, 0U));
  EXPECT_EQ(instantiations(), 1U);
}

TEST_F(replay_shapes, a_shape_that_lives_for_three_steps_gets_no_graph_of_its_own) {
  send(step, 1000);
  for (unsigned t = 0; t < 300; ++t) send(step, t / 3);
  EXPECT_EQ(instantiations(), 1U);
  EXPECT_EQ(step.counters().direct_steps, 2U);
}

TEST_F(replay_shapes, a_shape_that_recurs_among_new_ones_earns_its_own_graph) {
  for (unsigned t = 1; t < 300; ++t) send(step, t);
  for (unsigned t = 300; t < 700; ++t) send(step, t % 2 * t);
  EXPECT_EQ(step.counters().builds, 1U);
  // After 8 steps, or more if chance makes the cache forget it meanwhile.
  EXPECT_THAT(step.counters().replays - step.counters().shared_replays,
              testing::AllOf(testing::Gt(100U), testing::Le(200U - 8U)));
}

TEST_F(replay_shapes, no_cycle_rebuilds_for_ever_or_goes_without_graphs) {
  for (const unsigned direct_steps : {0, 2}) {
    for (const unsigned shapes : {17, 65, 1000}) {
      klaunch::replay cycling{stream, {16, direct_steps}};
      for (unsigned t = 0; t < std::min(12 * shapes, 3000U); ++t) send(cycling, t % shapes, 12);
      const auto& counted = cycling.counters();
      EXPECT_EQ(std::pair(counted.evictions, counted.direct_steps),
                std::pair(0UL, 0UL + direct_steps))
          << shapes;
      EXPECT_EQ(counted.builds, shapes == 1000 && direct_steps != 0 ? 0U : 16U) << shapes;
    }
  }
}

TEST_F(replay_shapes, steps_of_any_length_go_as_a_few_chains) {
  for (unsigned t = 0; t < 400; ++t) send(step, t, 4 + t * 37 % 400);
  EXPECT_LE(instantiations(), 5U);
  EXPECT_LT(step.counters().direct_launches, sent.size() / 50);
  EXPECT_GT(step.counters().parts, 400U);
}

TEST_F(replay_shapes, an_idle_gpu_gets_the_first_kernels_before_the_rest_are_patched) {
  driver.fault = nullptr;
  for (unsigned t = 0; t < 20; ++t) send(step, t, 60);
  const klaunch::replay_counters before = step.counters();
  std::vector<std::size_t> sent_before_launch;
  driver.fault = [&, start = seen.size()](std::string_view name) {
    if (name == "cuGraphLaunch") sent_before_launch.push_back(seen.size() - start);
    return CUDA_SUCCESS;
  };
  send(step, 20, 60);
  EXPECT_THAT(sent_before_launch, testing::ElementsAre(0, 4, 12, 28, 44));

  driver.fault = failing("cuEventQuery", CUDA_ERROR_NOT_READY);
  driver.forget_calls();
  for (unsigned t = 21; t < 101; ++t) send(step, t, 60);
  EXPECT_EQ(step.counters().shared_replays - before.shared_replays, 80U);
  EXPECT_EQ(driver.calls("cuEventRecord"), 10U);
}

TEST_F(replay_shapes, a_shape_with_its_own_graph_is_sent_whole_to_an_idle_gpu) {
  driver.fault = nullptr;
  for (unsigned t = 0; t < 50; ++t) send(step, 0);
  EXPECT_EQ(step.counters().replays, 48U);
  EXPECT_EQ(driver.calls("cuEventRecord"), 0U);
}

TEST_F(replay_shapes, cooperative_and_cluster_launches_go_directly_between_chains) {
  for (unsigned t = 0; t < 100; ++t) {
    step([&](queue& calls) {
      record(calls, t, 8 + t);
      klaunch::launch_cooperative(calls, {2, 1}, kernels[1], next(1) % 1000);
      record(calls, t, 8);
      note(calls, next(2), klaunch::launch_config{2, 1}.with_clusters(2));
    });
  }
  EXPECT_EQ(driver.calls("cuLaunchCooperativeKernel"), 100U);
  EXPECT_EQ(driver.calls("cuLaunchKernelEx"), 100U);
  EXPECT_GT(step.counters().parts, 200U);
}

TEST_F(replay_shapes, a_function_with_its_own_clusters_is_never_patched_in_or_out) {
  for (const auto side :
       {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH}) {
    driver.function_attributes[side] = 1;
  }
  for (unsigned t = 0; t < 50; ++t) send(step, t);
  EXPECT_EQ(instantiations(), 0U);
}

TEST_F(replay_shapes, a_function_that_the_driver_refuses_is_tried_once_and_then_goes_directly) {
  // g++ 11 overlooks their use in a generic lambda.
  [[maybe_unused]] static CUfunction unpatchable = nullptr;
  static unsigned refusals = 0;
  [[maybe_unused]] static decltype(driver.table.graph_exec_set_kernel_node.status) usual = nullptr;
  unpatchable = kernels[7].function();
  refusals = 0;
  usual = std::exchange(driver.table.graph_exec_set_kernel_node.status,
                        [](auto graph, auto node, auto values) {
                          if (values->func != unpatchable) return usual(graph, node, values);
                          return ++refusals, CUDA_ERROR_NOT_SUPPORTED;
                        });
  for (unsigned t = 0; t < 200; ++t) send(step, t, 64);
  EXPECT_EQ(refusals, 1U);
  EXPECT_THAT(step.last_refusal(), HasSubstr("cuGraphExecKernelNodeSetParams"));
  EXPECT_LT(step.counters().direct_launches, sent.size() / 2);
}

TEST_F(replay_shapes, a_lack_of_memory_rules_out_no_function) {
  int refusals = 1;
  driver.fault = [&, busy = driver.fault](std::string_view name) {
    const bool refuses = name == "cuGraphExecKernelNodeSetParams" && refusals-- > 0;
    return refuses ? CUDA_ERROR_OUT_OF_MEMORY : busy(name);
  };
  for (unsigned t = 0; t < 100; ++t) send(step, t);
  EXPECT_EQ(std::pair(step.counters().rebuilds, step.counters().shared_replays),
            std::pair(1UL, 98UL));
}

TEST_F(replay_shapes, an_exception_between_two_patches_leaves_no_stale_node) {
  const auto same_step = [&](queue& calls) {
    for (int i = 0; i < 4; ++i) note(calls, sent.emplace_back(i));
  };
  for (int t = 0; t < 5; ++t) step(same_step);
  driver.fault = [patches = 0](std::string_view name) mutable {
    if (name == "cuGraphExecKernelNodeSetParams" && ++patches == 2) throw std::bad_alloc();
    return CUDA_SUCCESS;
  };
  const auto other_values = [&](queue& calls) {
    for (int i = 0; i < 4; ++i) note(calls, 777);
  };
  EXPECT_THROW(step(other_values), std::bad_alloc);
  step(same_step);
}

TEST_F(replay_shapes, captured_work_keeps_its_shared_graph_when_the_gpu_is_idle) {
  driver.fault = nullptr;
  for (unsigned t = 0; t < 200; ++t) {
    if (t == 10) driver.forget_calls();
    step([&](queue& calls) {
      record(calls, t, 30);
      calls.capture([&](cudaStream_t into) { note(into, next(0)); });
    });
  }
  EXPECT_EQ(instantiations(), 0U);
}

TEST_F(replay_shapes, a_window_that_moves_in_every_step_builds_nothing) {
  for (unsigned t = 1; t < 50; ++t) {
    driver.stream_attributes[stream.handle()][CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW]
        .accessPolicyWindow.num_bytes = t;
    send(step, 0, 300);
  }
  EXPECT_EQ(instantiations(), 0U);
}

TEST_F(replay_shapes, graphs_that_never_repay_their_building_are_soon_rarely_built) {
  klaunch::buffer<char> memory{device, 1};
  for (unsigned t = 0; t < 3000; ++t) {
    if (t == 300) driver.forget_calls();
    // No chain or shared graph serves these, and each goes just after it has earned its own.
    step([&](queue& calls) {
      note(calls, next(0));
      for (unsigned i = 0; i < 3 + t / 3 % 65; ++i) calls.memset(memory.data(), 0, 1);
    });
  }
  EXPECT_LT(instantiations(), 2700U / 20) << "not one for each three steps";
}

TEST_F(replay_shapes, new_shapes_allocate_nothing_once_the_tables_are_full) {
  for (unsigned t = 0; t < 300; ++t) send(step, t);
  // The stand-in's own patches allocate, and without them its graph notes the wrong numbers.
  driver.table.graph_exec_set_kernel_node.status = [](auto...) { return CUDA_SUCCESS; };
  for (auto* numbers : {&seen, &sent}) numbers->reserve(100'000);
  const std::size_t before = allocations();
  for (unsigned t = 300; t < 2000; ++t) send(step, t);
  EXPECT_EQ(allocations(), before);
  seen = sent;
}

TEST_F(replay_shapes, a_chain_takes_the_streams_attributes) {
  constexpr auto window = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
  std::size_t bytes = 0;
  std::size_t nodes = 0;
  driver.simulate(note_as<0>, [&](int) {
    if (driver.running_node == nullptr) return;
    ++nodes;
    EXPECT_EQ(
        launch_attributes(driver.running_node->attributes)[window].accessPolicyWindow.num_bytes,
        bytes);
  });
  for (unsigned t = 0; t < 40; ++t) {
    bytes = t % 2 * std::size_t{100};
    driver.stream_attributes[stream.handle()][window].accessPolicyWindow.num_bytes = bytes;
    step([&](queue& calls) {
      for (unsigned i = 0; i < 64 + t; ++i) note(calls, 0);
    });
  }
  EXPECT_GT(nodes, 2000U);
}

TEST_F(replay_shapes, a_module_stays_loaded_while_a_shared_graph_holds_its_function) {
  driver.simulate(note_as<8>, [](int) {}, "loaded");
  for (unsigned t = 0; t < 5; ++t) send(step, t, 8);
  step([&](queue& calls) {
    record(calls, 9, 7);
    const auto loaded = klaunch::module::load(device, image_file("fatbin"));
    klaunch::launch(calls, {1, 1}, loaded.kernel<void(int)>("loaded"), 0);
  });
  EXPECT_EQ(step.counters().shared_replays, 4U);

  // So many that the next step forgets the kernels that it has checked, which hold modules too.
  constexpr std::size_t others = 4100;
  const auto never_sent = [&](queue& calls) {
    for (std::size_t i = 0; i < others; ++i) {
      const auto other = klaunch::module::load(device, image_file("fatbin"));
      klaunch::launch(calls, {1, 1}, other.kernel<void(int)>("loaded"), 0);
    }
    throw std::runtime_error("the caller's own");
  };
  EXPECT_THROW(step(never_sent), std::runtime_error);
  step([](queue&) {});
  EXPECT_EQ(driver.calls("cuModuleUnload"), others);
  step.clear();
  EXPECT_EQ(driver.calls("cuModuleUnload"), others + 1);
}

}  // namespace
}  // namespace testing_support
