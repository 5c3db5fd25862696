#include "bench/harness/sampling/interleave.hpp"

#include <numeric>

#include "tests/support/helpers.hpp"
#include "tests/support/stand_in.hpp"

namespace launchbench {
namespace {

class noting_path final : public launcher {
 public:
  explicit noting_path(std::vector<std::size_t>& all) : all_(all) {}

  void enqueue(std::size_t first, std::size_t count) override {
    for (std::size_t i = first; i != first + count; ++i) all_.push_back(i);
    launches += count;
  }

  std::size_t launches = 0;

 private:
  std::vector<std::size_t>& all_;
};

std::vector<sample> slices_of(double usual_ns, double once_ns) {
  std::vector<sample> slices(19, {usual_ns, usual_ns, 8});
  slices.push_back({once_ns, once_ns, 8});
  return slices;
}

TEST(interleave, numbers_launches_in_one_sequence_and_drains_after_a_bursts_worth) {
  testing_support::stand_in driver;
  const auto device = klaunch::device::get(0);
  const klaunch::stream stream(device);
  std::vector<std::size_t> numbers;
  noting_path one(numbers);
  noting_path other(numbers);
  std::mt19937 order(std::random_device{}());
  const interleaved taken = interleave({&one, &other}, {device, stream}, order);

  std::vector<std::size_t> in_order(taken.launches);
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_EQ(numbers, in_order);
  EXPECT_EQ(one.launches, other.launches);
  EXPECT_EQ(taken.samples.at(1).kernels, 3 * burst_kernels);
  EXPECT_GE(driver.calls("cuStreamSynchronize") * burst_kernels, taken.launches);
}

TEST(interleave, keeps_interrupts_out_of_ratios_and_in_the_times) {
  const auto taken =
      samples_of_slices({slices_of(100, 140), slices_of(100, 9000), slices_of(200, 200)});
  EXPECT_DOUBLE_EQ(taken[0].real_ns, 102);
  EXPECT_DOUBLE_EQ(taken[1].real_ns, 102);
  EXPECT_DOUBLE_EQ(taken[2].real_ns, 204);
  EXPECT_DOUBLE_EQ(taken[1].figures.at("plain_mean_ns"), 545);
}

TEST(interleave, gives_a_lone_path_its_plain_mean) {
  EXPECT_DOUBLE_EQ(samples_of_slices({slices_of(100, 9000)})[0].real_ns, 545);
}

TEST(cadence, changes_its_share_of_any_length_rounded_up) {
  for (std::size_t length = 1; length < 70; ++length) {
    for (std::size_t percent = 0; percent <= 100; ++percent) {
      std::size_t changing = 0;
      for (std::size_t i = 0; i < length; ++i) changing += cadence{length, percent}.changes(i);
      ASSERT_GE(100 * changing, length * percent);
      ASSERT_LT(100 * changing, length * percent + 100);
    }
  }
}

}  // namespace
}  // namespace launchbench
