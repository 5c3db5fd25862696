// Applies the command line to a catalog, before cases are picked from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/cases/cases.hpp"
#include "bench/harness/sampling/delay.hpp"

namespace launchbench {

struct scope {
  bool is_full = false;
  std::vector<axis_override> axes;
  std::optional<slowdown> slowed;
  std::vector<chosen_point> points{};
};

/// The suites at their overridden points, followed by the studies of a full run and those that
/// `filter` names. Throws usage_error.
catalog plan_catalog(const catalog& everything, const scope& wanted, const std::string& filter);

/// Throws usage_error if an override or a slowdown touches none of `cases`.
void require_effect(const scope& wanted, const std::vector<case_id>& cases);

}  // namespace launchbench
