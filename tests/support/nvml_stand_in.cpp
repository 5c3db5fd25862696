// The driver's management library for a GPU that is throttled once, and that others also use.
#include <initializer_list>

namespace {

struct process {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned instances[2];
};

int list(std::initializer_list<unsigned> pids, unsigned* count, process* listed) {
  *count = 0;
  for (const unsigned pid : pids) listed[(*count)++] = {pid, 0, {}};
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* /*bus_id*/, void** gpu) {
  *gpu = static_cast<void*>(gpu);
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*gpu*/, unsigned long long* reasons) {
  constexpr unsigned idle = 0x1;
  constexpr unsigned power_cap = 0x4;
  static int looks = 0;
  *reasons = looks++ == 0 ? idle | power_cap : idle;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void* /*gpu*/, unsigned* count, process* listed) {
  return list({1, 2}, count, listed);
}

int nvmlDeviceGetGraphicsRunningProcesses_v2(void* /*gpu*/, unsigned* count, process* listed) {
  return list({2, 3}, count, listed);
}
}
