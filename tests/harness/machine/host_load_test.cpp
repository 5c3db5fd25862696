#include "bench/harness/machine/host_load.hpp"

#include "tests/support/helpers.hpp"

namespace launchbench {
namespace {

using testing::DoubleNear;
using testing::Optional;

host_times at(double wall, double own, const std::string& cpu_line, const std::string& schedstat) {
  host_times times = parse_host_times(cpu_line, schedstat);
  times.wall = seconds(wall);
  times.own = seconds(own);
  return times;
}

TEST(load_of_the_host, leaves_out_this_process_and_counts_stolen_time) {
  // Four cores for 10 s: 10 s our own, 8 s others', 2 s stolen. The last two fields repeat others.
  const host_load load =
      load_between(at(100, 1, "cpu  100 0 0 5000 0 0 0 0 0 0", "5 1000000000 7"),
                   at(110, 11, "cpu  1500 100 200 6900 100 50 50 200 999 999", "9 1500000000 8"));
  EXPECT_THAT(load.others, Optional(DoubleNear(0.25, 1e-9)));
  EXPECT_THAT(load.core_lost, Optional(DoubleNear(0.05, 1e-9)));
}

TEST(load_of_the_host, is_unknown_without_the_files_or_over_a_moment) {
  const host_load hidden = load_between(at(0, 0, "", ""), at(10, 1, "", ""));
  const host_load brief =
      load_between(at(0, 0, "cpu 0 0 0 0", "1 1 1"), at(0.01, 0, "cpu 1 0 0 0", "1 1 1"));
  EXPECT_FALSE(hidden.others || hidden.core_lost || brief.others || brief.core_lost);
}

}  // namespace
}  // namespace launchbench
