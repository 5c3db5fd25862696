#pragma once

#include <array>
#include <cstdint>
#include <klaunch/klaunch.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "kernels/entry.cuh"
#include "kernels/reference.hpp"

namespace launchbench::kernels {

/// `count`, which also logs the GPU's timer at its start and its end.
class stamp {
 public:
  static constexpr const char* name = "stamp";
  static constexpr const char* symbol = "launchbench_stamp";
  static auto entry();
  static klaunch::launch_config shape() { return {1, 32}; }

  struct times {
    std::uint64_t start_ns;
    std::uint64_t end_ns;
  };
  /// Later launches are counted and not logged.
  static constexpr std::size_t logged_launches = 64;

  static __device__ void body(unsigned thread, unsigned long long* counter, times* log) {
    if (thread != 0) return;
    const auto start = klaunch::global_timer_ns();
    const unsigned long long launch = *counter;
    *counter = launch + 1;
    // The branch keeps the second reading behind the load.
    if (launch < logged_launches) log[launch] = {start, klaunch::global_timer_ns()};
  }

  explicit stamp(const klaunch::device& device)
      : counter_(device, 1), log_(device, logged_launches) {}

  auto arguments() { return std::array{std::tuple{counter_.data(), log_.data()}}; }
  void reset(klaunch::stream_ref stream) { counter_.zero(stream); }
  [[nodiscard]] std::string mismatch(klaunch::stream_ref stream, std::size_t launches) const {
    return counter_mismatch(counter_.download(stream).front(), 1, launches);
  }
  [[nodiscard]] std::vector<times> log(klaunch::stream_ref stream) const {
    return log_.download(stream);
  }

 private:
  klaunch::buffer<unsigned long long> counter_;
  klaunch::buffer<times> log_;
};

LAUNCHBENCH_ENTRY(stamp, (unsigned long long* counter, stamp::times* log),
                  (thread_index(), counter, log))

}  // namespace launchbench::kernels
