#include "bench/python/parts.hpp"

#include <gmock/gmock.h>

namespace launchbench::python {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::Pair;

/// Two paths, of which the first stalls in the second part.
std::vector<sample> parts_that_take(std::chrono::milliseconds each) {
  int taken = 0;
  const auto take = [&] {
    const double first_ns = ++taken == 2 ? 500 : 100;
    return std::vector<sample>{{first_ns, first_ns, 10}, {50, 50, 10}};
  };
  return take_in_parts(4, take, [&] { return host_clock::time_point(each * taken); });
}

TEST(parts_for, gives_more_only_if_two_callables_are_close) {
  EXPECT_EQ(parts_for({}), 2);
  EXPECT_EQ(parts_for({8000}), 2);
  EXPECT_EQ(parts_for({8000, 13000, 6000}), 2);
  EXPECT_EQ(parts_for({8500, 13000, 8000}), 4);
  EXPECT_EQ(parts_for({0, 0}), 4);
}

TEST(take_in_parts, counts_a_stall_in_the_mean_and_shows_its_part) {
  const std::vector<sample> taken = parts_that_take(1ms);
  ASSERT_EQ(taken.size(), 2U);
  EXPECT_EQ(taken[0].real_ns, 200);
  EXPECT_EQ(taken[0].kernels, 40U);
  EXPECT_THAT(taken[0].figures, ElementsAre(Pair("part_1_ns", 100), Pair("part_2_ns", 500),
                                            Pair("part_3_ns", 100), Pair("part_4_ns", 100)));
  EXPECT_EQ(taken[1].real_ns, 50);
}

TEST(take_in_parts, gives_slow_paths_fewer_but_at_least_one) {
  EXPECT_EQ(parts_that_take(20ms).at(1).kernels, 20U);
  EXPECT_THAT(parts_that_take(1000ms).at(1).figures, ElementsAre(Pair("part_1_ns", 50)));
}

}  // namespace
}  // namespace launchbench::python
