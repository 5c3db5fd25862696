#include "bench/harness/sampling/delay.hpp"

#include "bench/harness/system/clock.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/stand_in.hpp"

namespace launchbench {
namespace {

struct call {
  std::size_t first;
  std::size_t count;
  host_clock::time_point at;
};

class noting_path final : public launcher {
 public:
  explicit noting_path(std::vector<call>& calls) : calls_(calls) {}

  void enqueue(std::size_t first, std::size_t count) override {
    calls_.push_back({first, count, host_clock::now()});
  }

 private:
  std::vector<call>& calls_;
};

class no_memory final : public workload {
 public:
  void reset(klaunch::stream_ref /*stream*/) override {}
  std::string mismatch(klaunch::stream_ref /*stream*/, std::size_t /*launches*/) override {
    return {};
  }
};

TEST(pausing, sends_a_slice_whole_and_then_spins_for_all_its_launches) {
  const testing_support::stand_in driver;
  const auto device = klaunch::device::get(0);
  const klaunch::stream stream(device);
  std::vector<call> calls;
  const path_entry plain{"plain", traffic::bursts,
                         [&](auto&&...) { return std::make_unique<noting_path>(calls); }};
  no_memory memory;
  constexpr double pause_ns = 100'000;

  pausing(plain, "paused", pause_ns).make(memory, {device, stream}, {1})->enqueue(10, 7);

  ASSERT_EQ(calls.size(), 1U);
  EXPECT_GE(nanoseconds_between(calls[0].at, host_clock::now()), 7 * pause_ns);
  EXPECT_EQ(calls[0].first, 10U);
  EXPECT_EQ(calls[0].count, 7U);
}

}  // namespace
}  // namespace launchbench
