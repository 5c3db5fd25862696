#include "bench/harness/sampling/clock_match.hpp"

#include <cmath>

#include "tests/support/helpers.hpp"

namespace launchbench {
namespace {

// As large as a real one, which a double cannot hold to the nanosecond.
constexpr std::int64_t offset_ns = 1'798'000'000'123'456'789;

TEST(clock_matching, each_bound_comes_from_its_own_best_ping) {
  const clock_match match({{0, offset_ns + 100, 900}, {1000, offset_ns + 1700, 2000}}, 0);
  EXPECT_EQ(match.error_ns(), (100 + 300) / 2);
  EXPECT_EQ(match.since(5000, offset_ns + 6001), 1001 + 100);
}

TEST(clock_matching, the_truth_lies_within_the_error_whatever_the_delays_tick_and_drift) {
  std::mt19937 random(3);
  const auto up_to = [&](unsigned most) { return static_cast<std::int64_t>(random() % most); };
  for (int attempt = 0; attempt < 500; ++attempt) {
    const std::int64_t tick = attempt % 2 == 0 ? 32 : 1024;
    const std::int64_t drift = up_to(400) - 200;
    const auto timer = [&](std::int64_t host, std::int64_t ahead) {
      return (host + offset_ns + ahead) / tick * tick;
    };
    const auto match_at = [&](std::int64_t now, std::int64_t ahead) {
      std::vector<ping> pings(16);
      for (ping& each : pings) {
        const std::int64_t read = now + up_to(2000);
        each = {now, timer(read, ahead), read + up_to(500)};
        now = each.answered_ns;
      }
      return clock_match(pings, tick);
    };
    const clock_match both = match_at(0, 0).spanning(match_at(1'000'000, drift));
    const std::int64_t truth = up_to(10'000);
    const double found = both.since(500'000, timer(500'000 + truth, drift / 2));
    EXPECT_LE(std::abs(found - static_cast<double>(truth)), both.error_ns());
    EXPECT_LT(both.error_ns(), 800 + tick);
  }
}

}  // namespace
}  // namespace launchbench
