#pragma once

#include <deque>
#include <klaunch/klaunch.hpp>
#include <map>
#include <string>
#include <vector>

#include "bench/harness/cases.hpp"
#include "bench/harness/rounds.hpp"
#include "bench/harness/station.hpp"

namespace launchbench {

/// Holds the stations, and sends each sample to the one that its suite's seating asks for.
class rig {
 public:
  explicit rig(klaunch::device device, std::size_t burst = burst_kernels);

  /// The result calls back into this rig.
  std::vector<scheduled_case> schedule_cases(const std::vector<case_id>& cases);
  /// For run_hooks::weave: `places` are in the `cases` that were scheduled.
  std::vector<sample> weave(const std::vector<case_id>& cases,
                            const std::vector<std::size_t>& places);

 private:
  station& station_for(const suite_entry& suite, std::size_t visit);

  klaunch::device device_;
  klaunch::context_scope current_{device_};
  phase_labels labels_;
  station shared_;
  /// By the name of the suite whose own context they are in.
  std::map<std::string, std::deque<station>> apart_;
  const station* last_apart_ = nullptr;
};

}  // namespace launchbench
