#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/harness/cases/catalog.hpp"

namespace launchbench {

/// One benchmark. It points into a catalog, which must outlive it.
struct case_id {
  const suite_entry* suite;
  const kernel_entry* kernel;
  std::size_t path;
  seconds time_per_round{0};

  /// "<suite>/<path>/<kernel>[/<axis>:<value>...]"
  [[nodiscard]] std::string name() const;
  /// Cases that differ only in path share this, and are measured side by side.
  [[nodiscard]] std::string comparison() const;
};

/// The cases that a --benchmark_filter picks. Throws usage_error if it is malformed or picks none.
std::vector<case_id> select_cases(const catalog& everything, const std::string& filter);

/// Throws usage_error if no case remains.
void leave_out(std::vector<case_id>& cases, const std::vector<std::string>& suites);

/// Stretches or shrinks the cases' times so that they add up to `per_round`.
template <class Case>
void share_time(std::vector<Case>& cases, seconds per_round) {
  seconds asked{0};
  for (const Case& each : cases) asked += each.time_per_round;
  const auto count = static_cast<double>(cases.size());
  for (Case& each : cases) {
    each.time_per_round =
        per_round * (asked > seconds(0) ? each.time_per_round / asked : 1 / count);
  }
}

}  // namespace launchbench
