// A user's kernel may crash or hang, so it is checked first, and measured apart with a time limit.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/harness/cases/launcher.hpp"

namespace launchbench {

struct trial {
  std::size_t burst = burst_kernels;
  /// What a reader of its figures must know, as sentences.
  std::vector<std::string> notes;
};

/// A kernel that is not ours, and so may be wrong, long, or endless.
class user_kernel {
 public:
  user_kernel() = default;
  virtual ~user_kernel() = default;
  user_kernel(const user_kernel&) = delete;
  user_kernel& operator=(const user_kernel&) = delete;

  /// Throws usage_error for what is wrong with it, as far as that shows without running it.
  virtual void check(const launch_site& site) const = 0;
  /// Its first launches. Throws if they fail.
  [[nodiscard]] virtual trial try_out(const launch_site& site) const = 0;
};

}  // namespace launchbench
