#include "bench/harness/cases/sample.hpp"

#include "tests/support/helpers.hpp"

namespace launchbench {
namespace {

std::vector<sample> samples_of(const std::vector<double>& times) {
  std::vector<sample> samples;
  samples.reserve(times.size());
  for (const double time : times) samples.push_back({time, 2 * time, 1, {{"more_ns", 3 * time}}});
  return samples;
}

TEST(samples, quantiles_interpolate_and_reach_both_ends) {
  const std::vector<double> values{40, 10, 20, 30, 50};
  EXPECT_EQ(quantile(values, 0), 10);
  EXPECT_DOUBLE_EQ(quantile(values, 0.9), 46);
  EXPECT_EQ(quantile(values, 1), 50);
  EXPECT_EQ(quantile({7}, 0.999), 7);
}

TEST(samples, a_trimmed_mean_weighs_two_levels_and_drops_an_outlier) {
  const sample round = trimmed_mean_of(samples_of({10, 10, 10, 10, 20, 1000}));
  EXPECT_EQ(round.real_ns, 12.5);
  EXPECT_EQ(round.host_ns, 25);
  EXPECT_EQ(round.figures.at("more_ns"), 37.5);
  EXPECT_EQ(round.kernels, 6U);
  EXPECT_EQ(trimmed_mean_of(samples_of({1, 2, 900})).real_ns, 2);
  EXPECT_EQ(trimmed_mean_of(samples_of({1, 2})).real_ns, 1.5);
}

}  // namespace
}  // namespace launchbench
