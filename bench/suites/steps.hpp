#pragma once

#include <algorithm>
#include <vector>

#include "bench/harness/cases/suite.hpp"
#include "bench/harness/system/errors.hpp"

namespace launchbench::suites {

/// What does a kernel cost in a loop whose arguments change from step to step?
class steps final : public suite {
 public:
  static constexpr const char* name = "steps";
  static constexpr traffic sends = traffic::steps;

  static std::vector<axis> axes() {
    return {{"length", 1, 16'384}, {"changed", 0, 100}, {"shapes", 0, 16}, {"wait", 0, 1}};
  }

  static std::vector<point> points() {
    const seconds closely(0.008);
    std::vector<point> all;
    for (const std::size_t length : {1, 4, 32, 256, 4096}) {
      for (const std::size_t changed : {0, 10, 100}) {
        const bool is_headline = changed == 100 && (length == 1 || length == 32);
        all.push_back(
            {{{"length", length}, {"changed", changed}}, is_headline ? closely : seconds(0)});
      }
    }
    all.push_back({{{"length", 32}, {"changed", 100}, {"shapes", 4}}, closely});
    all.push_back({{{"length", 32}, {"changed", 100}, {"shapes", 0}}, 2 * closely});
    all.push_back({{{"length", 32}, {"changed", 100}, {"wait", 1}}, seconds(0)});
    return all;
  }

  steps(const launch_site& site, const point& at)
      : suite(site),
        pace_{at.value("length", 1), at.value("changed", 0), at.value("shapes", 1)},
        waits_(at.value("wait", 0) != 0) {
    // Each kernel of a step is one of two functions.
    const bool has_room = pace_.batch >= endless_shapes_length ||
                          (pace_.shapes != 0 && pace_.shapes <= std::size_t{1} << pace_.batch);
    if (!has_room) throw skip("a step of this length has too few shapes");
    require_bursts();
    if (burst() < burst_kernels && pace_.batch > 4 * burst())
      throw skip("steps of this length would take too long with this kernel");
  }

  [[nodiscard]] cadence pace() const override { return pace_; }

  // None for long steps, which dwarf what cold caches cost.
  void warm_up(counted_launcher& launches) override {
    launches.send(warm_up_bursts * burst() / cycle() * cycle());
    launches.wait();
  }

  sample measure(counted_launcher& launches) override {
    const std::size_t kernels = std::max<std::size_t>(run_bursts * burst() / cycle(), 2) * cycle();
    if (!waits_) return launches.time_to_completion(kernels);
    double host_ns = 0;
    const auto start = host_clock::now();
    for (std::size_t sent = 0; sent < kernels; sent += pace_.batch) {
      host_ns +=
          launches.time_to_completion(pace_.batch).host_ns * static_cast<double>(pace_.batch);
    }
    return per_kernel(nanoseconds_between(start, host_clock::now()), host_ns, kernels);
  }

 private:
  static constexpr std::size_t warm_up_bursts = 2;
  static constexpr std::size_t run_bursts = 16;
  static constexpr std::size_t endless_shapes_length = 32;

  /// The kernels after which every shape has had both of its sets of arguments.
  [[nodiscard]] std::size_t cycle() const {
    return 2 * std::max<std::size_t>(pace_.shapes, 1) * pace_.batch;
  }

  cadence pace_;
  bool waits_;
};

}  // namespace launchbench::suites
