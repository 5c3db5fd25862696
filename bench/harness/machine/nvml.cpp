#include "bench/harness/machine/nvml.hpp"

#include <dlfcn.h>

#include <array>
#include <set>
#include <utility>

namespace launchbench {
namespace {

// Declared here because not every toolkit ships nvml.h.
constexpr int nvml_success = 0;
constexpr int nvml_clock_sm = 1;
constexpr int nvml_clock_memory = 2;
constexpr std::array<std::pair<unsigned long long, const char*>, 6> throttle_reasons{{
    {0x04, "its power cap"},
    {0x08, "a hardware slowdown"},
    {0x10, "a slower GPU in its boost group"},
    {0x20, "heat"},
    {0x40, "overheating"},
    {0x80, "the power brake"},
}};

struct nvml_process {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  // Never closed, because the CUDA driver may be using it too.
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (library == nullptr) return false;
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr && function(arguments...) == nvml_success;
}

std::optional<unsigned> clock_mhz(void* gpu, int which) {
  unsigned mhz = 0;
  if (!call("nvmlDeviceGetClockInfo", gpu, which, &mhz)) return std::nullopt;
  return mhz;
}

std::optional<std::vector<std::string>> throttling(void* gpu) {
  unsigned long long bits = 0;
  if (!call("nvmlDeviceGetCurrentClocksThrottleReasons", gpu, &bits)) return std::nullopt;
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : throttle_reasons) {
    if ((bits & bit) != 0) reasons.emplace_back(reason);
  }
  return reasons;
}

std::optional<unsigned> count_processes(void* gpu) {
  std::set<unsigned> pids;
  // The _v2 forms, since the layout for _v3 differs between drivers.
  for (const char* name :
       {"nvmlDeviceGetComputeRunningProcesses_v2", "nvmlDeviceGetGraphicsRunningProcesses_v2"}) {
    std::vector<nvml_process> listed(1024);
    auto count = static_cast<unsigned>(listed.size());
    if (!call(name, gpu, &count, listed.data())) continue;
    for (unsigned i = 0; i < count; ++i) pids.insert(listed[i].pid);
  }
  // A list without even this process is one that a container hides.
  if (pids.empty()) return std::nullopt;
  return static_cast<unsigned>(pids.size());
}

}  // namespace

nvml_session::nvml_session(const std::string& pci_bus_id) : is_started_(call("nvmlInit_v2")) {
  if (is_started_ && !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &gpu_)) {
    gpu_ = nullptr;
  }
}

nvml_session::~nvml_session() {
  if (is_started_) call("nvmlShutdown");
}

nvml_readings nvml_session::read() const {
  nvml_readings readings;
  std::array<char, 96> version{};
  if (is_started_ && call("nvmlSystemGetDriverVersion", version.data(), unsigned{version.size()})) {
    readings.driver_version = version.data();
  }
  if (gpu_ != nullptr) {
    readings.sm_clock_mhz = clock_mhz(gpu_, nvml_clock_sm);
    readings.memory_clock_mhz = clock_mhz(gpu_, nvml_clock_memory);
    readings.throttling = throttling(gpu_);
    readings.processes = count_processes(gpu_);
  }
  return readings;
}

}  // namespace launchbench
