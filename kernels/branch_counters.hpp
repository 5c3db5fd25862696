#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <tuple>

namespace launchbench::kernels {

/// A few counters for each branch of a step, since kernels that run side by side would race on one.
class branch_counters {
 public:
  static constexpr std::size_t branches = 8;

  explicit branch_counters(const klaunch::device& device) : counters_(device, branches * spacing) {}

  /// Those of the first branch.
  [[nodiscard]] unsigned long long* data() { return counters_.data(); }
  /// Moves a kernel's first argument from the first branch's counter to that of `branch`.
  template <class Arguments>
  static Arguments on_branch(Arguments values, std::size_t branch) {
    std::get<0>(values) += branch * spacing;
    return values;
  }

  void zero(klaunch::stream_ref stream) { counters_.zero(stream); }
  /// Over all branches.
  [[nodiscard]] unsigned long long total(klaunch::stream_ref stream,
                                         std::size_t counter = 0) const {
    const auto all = counters_.download(stream);
    unsigned long long sum = 0;
    for (std::size_t i = counter; i < all.size(); i += spacing) sum += all[i];
    return sum;
  }

 private:
  // A cache line for each.
  static constexpr std::size_t spacing = 16;

  klaunch::buffer<unsigned long long> counters_;
};

}  // namespace launchbench::kernels
