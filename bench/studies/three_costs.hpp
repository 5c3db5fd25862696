#pragma once

#include "bench/harness/suite.hpp"
#include "bench/suites/device.hpp"
#include "bench/suites/enqueue.hpp"

namespace launchbench::studies {

/// For a sweep: the time in a long run, with what `enqueue` and `device` find as further figures.
class three_costs final : public suite {
 public:
  three_costs(const launch_site& site, const point& at) : enqueue_(site, at), device_(site, at) {}

  sample measure(feeder& launches) override {
    sample taken = launches.time_to_completion(run_kernels);
    taken.figures["enqueue_ns"] = enqueue_.measure(launches).real_ns;
    if (fills_the_queue_) return taken;
    try {
      taken.figures["device_ns"] = device_.measure(launches).real_ns;
    } catch (const skip&) {
      fills_the_queue_ = true;
    }
    return taken;
  }

 private:
  static constexpr std::size_t run_kernels = 6 * burst_kernels;

  suites::enqueue enqueue_;
  suites::device device_;
  /// Then no gate can hold a burst, and trying again would only sit out more time-outs.
  bool fills_the_queue_ = false;
};

}  // namespace launchbench::studies
