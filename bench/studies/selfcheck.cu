// Does the harness find what is known to be there, and nothing else? `launchbench selfcheck` judges.

#include "bench/harness/delay.hpp"
#include "bench/harness/design.hpp"
#include "bench/harness/gpu_clock.hpp"
#include "bench/paths/driver.cuh"
#include "bench/suites/device.hpp"
#include "bench/suites/enqueue.hpp"
#include "kernels/spin.cuh"

namespace launchbench::studies {
namespace {

/// What the timers show with nothing to time. Its own time is one reading of the host's clock.
class timer_floor final : public experiment {
 public:
  timer_floor(const launch_site& site, const point& /*at*/, const std::string& /*path*/)
      : stream_(site.stream), clock_(site), gate_(site), start_(site.device), stop_(site.device) {}

  sample take() override {
    const double reading_ns = clock_reading_ns();
    sample taken{reading_ns, reading_ns, 1};
    taken.figures["clock_error_ns"] = clock_.match().error_ns();
    taken.figures["gpu_tick_ns"] = static_cast<double>(clock_.tick_ns());
    const bool held = gate_.hold_while([&] {
      start_.record(stream_);
      stop_.record(stream_);
    });
    if (held) taken.figures["event_pair_ns"] = stop_.milliseconds_since(start_) * 1e6;
    return taken;
  }

 private:
  const klaunch::stream& stream_;
  gpu_clock clock_;
  gate gate_;
  klaunch::event start_;
  klaunch::event stop_;
};

/// Holds the host for a burst of delays, with no launch between them.
class delay_alone final : public experiment {
 public:
  delay_alone(const launch_site& /*site*/, const point& at, const std::string& /*path*/)
      : delay_(static_cast<double>(at.value("alone_ns", 0))) {}

  sample take() override {
    const double held_ns = nanoseconds_for([&] {
      for (std::size_t i = 0; i < burst_kernels; ++i) delay_();
    });
    return per_kernel(held_ns, held_ns, burst_kernels);
  }

 private:
  host_delay delay_;
};

/// `kernel_get`, the same again as `twin`, and with a known delay as `delayed`.
design trial(const kernel_entry& standard, double delay_ns) {
  kernel_entry kernel = standard;
  const path_entry plain = path_named(standard, "kernel_get");
  kernel.paths = {plain, plain, delayed_by(plain, delay_ns)};
  kernel.paths[1].name = "twin";
  kernel.paths[2].name = "delayed";
  return by_suite<suites::enqueue>(kernel);
}

design design_at(const point& at, const kernel_entry& standard) {
  if (at.has("delay_ns")) return trial(standard, static_cast<double>(at.value("delay_ns", 0)));
  if (at.has("alone_ns")) return by_experiment<delay_alone>("delay", {"host"});
  if (!at.has("ns")) return by_experiment<timer_floor>("timers", {"host"});
  return by_suite<suites::device>(own_kernel<kernels::spin>(
      path_list<paths::driver>{}, static_cast<unsigned>(at.value("ns", 0))));
}

}  // namespace

study selfcheck() {
  const seconds briefly(0.004);
  return {"selfcheck",
          {{"delay_ns", 100, 10'000}, {"alone_ns", 100, 10'000}, {"ns", 0, 1'000'000}},
          {{{}, briefly},
           {{{"ns", 0}}, briefly},
           {{{"ns", 10'000}}, briefly},
           {{{"alone_ns", 100}}, briefly},
           {{{"delay_ns", 100}}, seconds(0.008)}},
          design_at,
          false};
}

}  // namespace launchbench::studies
