#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/harness/launcher.hpp"

namespace launchbench {

struct trial {
  std::size_t burst = burst_kernels;
  /// What a reader of its figures must know, as sentences.
  std::vector<std::string> notes;
};

/// A kernel that is not ours, and so may be wrong, long, or endless.
class guest {
 public:
  guest() = default;
  virtual ~guest() = default;
  guest(const guest&) = delete;
  guest& operator=(const guest&) = delete;

  /// Throws usage_error for what is wrong with it, as far as that shows without running it.
  virtual void admit(const launch_site& site) const = 0;
  /// Its first launches. Throws if they fail.
  [[nodiscard]] virtual trial try_out(const launch_site& site) const = 0;
};

}  // namespace launchbench
