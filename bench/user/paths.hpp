#pragma once

#include <vector>

#include "bench/harness/cases/catalog.hpp"
#include "launchbench/subject.hpp"

namespace launchbench::user {

/// Their workload is a bound_subject. A kernel gets the paths that do not apply too, as skips.
std::vector<path_entry> burst_paths(const subject& work);
std::vector<path_entry> step_paths(const subject& work);

}  // namespace launchbench::user
