#pragma once

#include <cstddef>
#include <optional>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/machine/optional_json.hpp"
#include "bench/harness/sampling/rounds.hpp"

namespace launchbench {

/// The `context` keys that say how a run was measured.
inline nlohmann::ordered_json run_keys(const run_record& run, std::size_t planned_rounds,
                                       bool is_interleaved, std::optional<int> pinned_cpu) {
  return {{"burst_kernels", burst_kernels},          {"woven", is_interleaved},
          {"pinned_cpu", optional_json(pinned_cpu)}, {"rounds_planned", planned_rounds},
          {"rounds_finished", run.finished_rounds},  {"run_end", name_of(run.end)},
          {"measuring_seconds", run.elapsed.count()}};
}

}  // namespace launchbench
