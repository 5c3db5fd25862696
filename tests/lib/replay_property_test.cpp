#include <algorithm>

#include "tests/lib/gpu/step_kernels.hpp"
#include "tests/lib/gpu/test_kernels.hpp"
#include "tests/lib/graph_player.hpp"
#include "tests/lib/random_steps.hpp"
#include "tests/support/fixtures.hpp"

namespace testing_support {
namespace {

void expect_every_route_to_have_been_taken(const klaunch::replay_counters& counted,
                                           std::size_t steps) {
  EXPECT_GT(counted.replays, steps / 2);
  EXPECT_GT(counted.patches, steps);
  EXPECT_GT(counted.direct_steps, steps / 20);
  EXPECT_GT(counted.evictions, steps / 200);
}

void expect_every_kind_of_graph_to_have_been_used(const klaunch::replay_counters& counted,
                                                  std::size_t steps) {
  EXPECT_GT(counted.replays - counted.shared_replays, steps / 10);
  EXPECT_GT(counted.shared_replays, steps / 20);
  EXPECT_GT(counted.parts, steps / 10);
  EXPECT_GT(counted.direct_because.new_shape, steps / 20);
  EXPECT_GT(counted.direct_because.timing, 0U);
}

/// Whether the kernel that is running was given clusters, by its launch or by its node.
bool is_in_clusters(const stand_in& driver) {
  const simulated_node* node = driver.running_node;
  return driver.last_launch.cluster.x != 0 ||
         (node != nullptr && node->attributes.count(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) != 0);
}

void simulate_step_kernels(stand_in& driver) {
  const auto threads = [&] { return driver.last_launch.grid.x * driver.last_launch.block.x; };
  driver.simulate(stir,
                  [&driver, threads](unsigned* data, unsigned count, unsigned salt, unsigned) {
                    const unsigned mark = salt + threads() + driver.last_launch.shared_bytes;
                    for (unsigned i = 0; i < count; ++i) data[i] = data[i] * 31 + mark + i;
                  });
  driver.simulate(fold, [](uneven_values values, unsigned* history, double real,
                           const unsigned* data) {
    const unsigned mark = static_cast<unsigned char>(values.letter) + static_cast<unsigned>(real);
    for (unsigned i = 0; i < step_words; ++i)
      history[i] = history[i] * 33 + data[i] + mark + values.halves[i % 6];
  });
  driver.simulate(mirror, [threads](unsigned* data) { std::reverse(data, data + threads()); });
  unsigned kind = 0;
  for (blend* each : blends()) {
    driver.simulate(each, [&driver, threads, own = ++kind](unsigned* data, unsigned salt) {
      const unsigned mark = salt + own + threads() + (is_in_clusters(driver) ? 100 : 0);
      for (unsigned i = 0; i < step_words; ++i) data[i] = data[i] * 35 + mark;
    });
  }
  driver.simulate(
      add, [](unsigned long long* total, unsigned long long amount) { *total += amount; }, "add");
}

using replay_property = with_stand_in;

TEST_F(replay_property, random_steps_match_direct_launches) {
  simulate_step_kernels(driver);
  std::mt19937 refusals(1);
  driver.fault = [&](std::string_view name) {
    const bool refuses =
        name.find("NodeSetParams") != std::string_view::npos && refusals() % 50 == 0;
    return refuses ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
  };
  for (const unsigned seed : {1, 2, 3}) {
    const auto counted = expect_replay_to_match_direct_launches(seed, 2000);
    expect_every_route_to_have_been_taken(counted, 2000);
    EXPECT_GT(counted.rebuilds, 10U);
  }
}

TEST_F(replay_property, random_graphs_and_functions_match_streams_and_events) {
  simulate_step_kernels(driver);
  driver.holds_work = true;
  for (const unsigned seed : {1, 2, 3})
    expect_every_kind_of_graph_to_have_been_used(expect_replay_to_match_streams(seed, 1000, {}),
                                                 1000);
  EXPECT_EQ(expect_replay_to_match_streams(4, 400, {0}).replays, 0U);
  EXPECT_GT(expect_replay_to_match_streams(5, 400, {2, 0, true}).evictions, 0U);
}

TEST_F(replay_property, random_graphs_match_whatever_the_driver_refuses) {
  simulate_step_kernels(driver);
  driver.holds_work = true;
  std::mt19937 chance(1);
  driver.fault = [&](std::string_view name) {
    const bool refuses =
        name == "cuGraphAddKernelNode"
            ? chance() % 100 == 0
            : name.find("NodeSet") != std::string_view::npos && chance() % 1000 == 0;
    return refuses ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
  };
  const auto counted = expect_replay_to_match_streams(6, 1000, {});
  EXPECT_GT(counted.direct_because.refused, 0U);
  EXPECT_GT(counted.rebuilds, 0U);
}

using gpu_refusal_in_replay = with_gpu;

// Short enough for a sanitizer.
TEST_F(gpu_refusal_in_replay, a_few_random_steps_match_direct_launches) {
  EXPECT_GT(expect_replay_to_match_direct_launches(2, 300).patches, 300U);
}

TEST_F(gpu_refusal_in_replay, a_few_random_graphs_match_streams_and_events) {
  EXPECT_GT(expect_replay_to_match_streams(2, 200, {}).shared_replays, 0U);
}

using gpu_untraceable_property = with_gpu;

TEST_F(gpu_untraceable_property, ten_thousand_random_steps_match_direct_launches) {
  const auto counted = expect_replay_to_match_direct_launches(1, 10'000);
  expect_every_route_to_have_been_taken(counted, 10'000);
  std::cout << counted.replays << " replays, " << counted.patches << " patches, " << counted.builds
            << " builds, " << counted.rebuilds << " rebuilds, " << counted.evictions
            << " evictions, " << counted.direct_steps << " direct steps\n";
}

TEST_F(gpu_untraceable_property, ten_thousand_random_graphs_match_streams_and_events) {
  const auto counted = expect_replay_to_match_streams(1, 10'000, {});
  expect_every_kind_of_graph_to_have_been_used(counted, 10'000);
  std::cout << counted.replays << " replays, of which " << counted.shared_replays << " shared, "
            << counted.parts << " parts, " << counted.rebuilds << " rebuilds, "
            << counted.direct_steps << " direct steps, of which " << counted.direct_because.refused
            << " refused\n";
  EXPECT_EQ(expect_replay_to_match_streams(2, 1000, {0}).replays, 0U);
}

}  // namespace
}  // namespace testing_support
