#include "bench/harness/machine/host_load.hpp"

#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>

#include "bench/harness/system/system_files.hpp"

namespace launchbench {
namespace {

constexpr seconds shortest_span{0.25};

seconds from_ticks(double ticks) {
  return seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

}  // namespace

host_times parse_host_times(const std::string& cpu_line, const std::string& schedstat) {
  std::istringstream fields(cpu_line);
  std::string label;
  fields >> label;
  std::array<double, 8> ticks{};
  for (double& field : ticks) fields >> field;
  [[maybe_unused]] const auto [user, nice, system, idle, io_wait, irq, soft_irq, steal] = ticks;

  host_times times;
  times.all_cores = from_ticks(std::accumulate(ticks.begin(), ticks.end(), 0.0));
  times.busy = from_ticks(user + nice + system + irq + soft_irq);
  times.stolen = from_ticks(steal);
  double running_ns = 0;
  double waiting_ns = 0;
  if (std::istringstream(schedstat) >> running_ns >> waiting_ns) {
    times.kept_waiting = seconds(waiting_ns * 1e-9);
  }
  return times;
}

host_times read_host_times() {
  host_times now =
      parse_host_times(first_line("/proc/stat"), first_line("/proc/thread-self/schedstat"));
  now.wall = host_clock::now().time_since_epoch();
  tms own{};
  times(&own);
  now.own = from_ticks(
      static_cast<double>(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime));
  return now;
}

host_load load_between(const host_times& start, const host_times& end) {
  host_load load;
  const seconds wall = end.wall - start.wall;
  if (wall < shortest_span) return load;
  if (const seconds all = end.all_cores - start.all_cores; all > seconds(0)) {
    const seconds others = std::max((end.busy - start.busy) - (end.own - start.own), seconds(0));
    load.others = (others + end.stolen - start.stolen) / all;
  }
  if (start.kept_waiting && end.kept_waiting) {
    load.core_lost = (*end.kept_waiting - *start.kept_waiting) / wall;
  }
  return load;
}

}  // namespace launchbench
