#pragma once

#include <set>

#include "bench/harness/cases/suite.hpp"
#include "bench/suites/device.hpp"
#include "bench/suites/enqueue.hpp"

namespace launchbench::studies {

/// For a sweep: the time in a long run, with what `enqueue` and `device` find as further figures.
class three_costs final : public suite {
 public:
  three_costs(const launch_site& site, const point& at) : enqueue_(site, at), device_(site, at) {}

  sample measure(counted_launcher& launches) override {
    sample taken = launches.time_to_completion(run_kernels);
    if (fill_the_queue_.count(&launches.path()) != 0) return taken;
    try {
      taken.figures["device_ns"] = device_.measure(launches).real_ns;
      taken.figures["enqueue_ns"] = enqueue_.measure(launches).real_ns;
    } catch (const skip&) {
      fill_the_queue_.insert(&launches.path());
    }
    return taken;
  }

 private:
  static constexpr std::size_t run_kernels = 6 * burst_kernels;

  suites::enqueue enqueue_;
  suites::device device_;
  /// The paths whose burst shows neither the host alone nor the GPU alone.
  std::set<const launcher*> fill_the_queue_;
};

}  // namespace launchbench::studies
