#pragma once

#include "bench/harness/cases/sample.hpp"

namespace launchbench {

/// A case that one path on one stream cannot express: several threads, a graph's life, a process.
class experiment {
 public:
  experiment() = default;
  virtual ~experiment() = default;
  experiment(const experiment&) = delete;
  experiment& operator=(const experiment&) = delete;

  /// Warms up, takes one sample, and checks the GPU's output.
  virtual sample take() = 0;
};

}  // namespace launchbench
