#pragma once

#include <optional>
#include <string>
#include <vector>

namespace launchbench {

/// What only the driver's management library knows. Empty where it is absent or declines.
struct nvml_readings {
  std::optional<std::string> driver_version;
  std::optional<unsigned> sm_clock_mhz;
  std::optional<unsigned> memory_clock_mhz;
  /// Why the clocks are held down, other than by idleness or a setting.
  std::optional<std::vector<std::string>> throttling;
  /// Those with a context on the GPU, this one included.
  std::optional<unsigned> processes;
};

/// Keeps the library started, for repeated readings of one GPU.
class nvml_session {
 public:
  explicit nvml_session(const std::string& pci_bus_id);
  ~nvml_session();
  nvml_session(const nvml_session&) = delete;
  nvml_session& operator=(const nvml_session&) = delete;

  [[nodiscard]] nvml_readings read() const;

 private:
  bool is_started_;
  void* gpu_ = nullptr;
};

inline nvml_readings read_nvml(const std::string& pci_bus_id) {
  return nvml_session(pci_bus_id).read();
}

}  // namespace launchbench
