#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>

#include "bench/harness/machine/host_load.hpp"
#include "bench/harness/machine/nvml.hpp"

namespace launchbench {

/// Watches, from its construction on, for what makes figures doubtful: a throttled or shared GPU,
/// and a busy host. Use it from the measuring thread.
class conditions {
 public:
  explicit conditions(const std::string& gpu_pci_bus_id) : gpu_(gpu_pci_bus_id) {}

  /// Call it between samples, as often as you like: it asks the driver twice a second at most.
  void look();

  /// As `context` keys. What could not be seen is null.
  [[nodiscard]] nlohmann::ordered_json report() const;

 private:
  nvml_session gpu_;
  host_times start_ = read_host_times();
  host_clock::time_point next_look_;
  std::optional<std::set<std::string>> throttling_;
  std::optional<unsigned> most_other_processes_;
};

}  // namespace launchbench
