// Which functions and arguments each step has. Every path follows the same script.
#pragma once

#include <cstddef>
#include <cstdint>

#include "bench/harness/cases/launcher.hpp"

namespace launchbench::paths {

inline constexpr std::size_t step_functions = 8;

struct step {
  std::uint64_t shape;
  /// Which of the alternates the changing kernels take.
  std::size_t turn;
  bool draws_functions;

  /// The function of kernel i: at random for this shape, or else bit i of it.
  [[nodiscard]] std::size_t function(std::size_t i) const {
    if (!draws_functions) return i < 64 ? (shape >> i) & 1U : 0;
    std::uint64_t mixed = (shape << 20U) + i;
    for (int pass = 0; pass < 3; ++pass) mixed = (mixed ^ (mixed >> 29U)) * 0x9E3779B97F4A7C15U;
    return (mixed >> 32U) % step_functions;
  }
};

class step_script {
 public:
  explicit step_script(const cadence& pace) : pace_(pace) {}

  /// `number` counts from the start of a sample. Drawn shapes go on where the last sample ended.
  step next(std::size_t number) {
    if (!pace_.draws_functions()) return {number % pace_.shapes, number / pace_.shapes % 2, false};
    std::uint64_t shape = drawn_++ / pace_.life;
    if (pace_.shapes != 0) {
      // In an even cycle, neighbours swap on every other lap, or a shape would always get the same
      // arguments.
      const std::uint64_t swaps = pace_.shapes % 2 == 0 ? shape / pace_.shapes % 2 : 0;
      shape = (shape % pace_.shapes) ^ swaps;
    }
    return {shape, number % 2, true};
  }

 private:
  cadence pace_;
  std::uint64_t drawn_ = 0;
};

}  // namespace launchbench::paths
