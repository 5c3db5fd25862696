#include "bench/harness/machine/conditions.hpp"

#include <algorithm>

#include "bench/harness/machine/optional_json.hpp"

namespace launchbench {

void conditions::look() {
  if (host_clock::now() < next_look_) return;
  const nvml_readings now = gpu_.read();
  if (now.throttling) {
    if (!throttling_) throttling_.emplace();
    throttling_->insert(now.throttling->begin(), now.throttling->end());
  }
  // By count, since in a container this process is listed under another id.
  if (now.processes) {
    most_other_processes_ = std::max(most_other_processes_.value_or(0), *now.processes - 1);
  }
  next_look_ = host_clock::now() + std::chrono::milliseconds(500);
}

nlohmann::ordered_json conditions::report() const {
  const host_load load = load_between(start_, read_host_times());
  return {{"gpu_throttled_by", optional_json(throttling_)},
          {"gpu_other_processes", optional_json(most_other_processes_)},
          {"host_busy_share", optional_json(load.others)},
          {"core_lost_share", optional_json(load.core_lost)}};
}

}  // namespace launchbench
