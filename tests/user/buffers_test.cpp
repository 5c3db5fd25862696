#include "bench/user/buffers.hpp"

#include <limits>

#include "tests/support/helpers.hpp"

namespace launchbench::user {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
std::string difference(const std::vector<T>& found, const std::vector<T>& expected,
                       double tolerance) {
  const auto one = copy_of(found);
  const auto other = copy_of(expected);
  const std::vector<planned_buffer> buffers{{one.plan().get(), 3}};
  return difference_between(buffers, initial_contents(buffers),
                            initial_contents({{other.plan().get(), 3}}), tolerance);
}

TEST(user_buffers, differ_past_a_share_of_their_largest_finite_value) {
  EXPECT_EQ(difference<double>({1, 100}, {2, 100}, 0.011), "");
  EXPECT_EQ(difference<double>({1, 100}, {2, 100}, 0.009),
            "element 0 of argument 3 is 1 and not 2");
  EXPECT_NE(difference<double>({1e-9}, {2e-9}, 0.1), "");
  EXPECT_NE(difference<double>({1, infinite}, {2, infinite}, 0.1), "");
  EXPECT_EQ(difference<double>({1}, {2}, infinite), "");
}

TEST(user_buffers, take_one_nan_for_another_but_not_for_a_number) {
  EXPECT_EQ(difference<double>({no_number}, {-no_number}, 0), "");
  EXPECT_NE(difference<double>({no_number}, {1}, 1), "");
}

TEST(user_buffers, are_exact_with_no_tolerance_and_for_structs) {
  constexpr long large = 1'000'000'000'000'000'000;
  EXPECT_NE(difference<long>({large}, {large + 1}, 0), "");
  EXPECT_EQ(difference<int2>({{1, 2}}, {{1, 3}}, 0.9), "element 0 of argument 3 differs");
}

}  // namespace
}  // namespace launchbench::user
