#pragma once

#include <array>
#include <klaunch/klaunch.hpp>
#include <string>
#include <tuple>

#include "kernels/branch_counters.hpp"
#include "kernels/entry.cuh"
#include "kernels/reference.hpp"

namespace launchbench::kernels {

/// The least that a kernel can do and still prove that it ran: one thread adds to a counter.
class count {
 public:
  static constexpr const char* name = "count";
  static constexpr const char* symbol = "launchbench_count";
  static auto entry();
  static klaunch::launch_config shape() { return {1, 32}; }

  static __device__ void body(unsigned thread, unsigned long long* counter, unsigned amount) {
    // Not atomic, so that launches which overlap lose counts.
    if (thread == 0) *counter += amount;
  }

  explicit count(const klaunch::device& device) : counter_(device) {}

  auto arguments() { return std::array{std::tuple{counter_.data(), increment}}; }
  /// For steps whose arguments change. One launch with each does what two plain launches do.
  auto alternates() {
    return std::array{std::tuple{counter_.data(), increment + 3},
                      std::tuple{counter_.data(), increment - 3}};
  }
  static auto on_branch(const std::tuple<unsigned long long*, unsigned>& values,
                        std::size_t branch) {
    return branch_counters::on_branch(values, branch);
  }
  void reset(klaunch::stream_ref stream) { counter_.zero(stream); }
  [[nodiscard]] std::string mismatch(klaunch::stream_ref stream, std::size_t launches) const {
    return counter_mismatch(counter_.total(stream), increment, launches);
  }

 private:
  // Not 1, so that a garbled argument shows.
  static constexpr unsigned increment = 7;

  branch_counters counter_;
};

LAUNCHBENCH_ENTRY(count, (unsigned long long* counter, unsigned amount),
                  (thread_index(), counter, amount))

}  // namespace launchbench::kernels
