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
    return {{"length", 1, 16'384}, {"changed", 0, 100}, {"shapes", 0, 100'000},
            {"life", 1, 1000},     {"branches", 1, 8},  {"wait", 0, 1}};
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
    const auto add_variant = [&](const char* name_of_axis, std::size_t value, seconds time) {
      all.push_back({{{"length", 32}, {"changed", 100}, {name_of_axis, value}}, time});
    };
    for (const std::size_t shapes : {4, 17, 65, 1000}) add_variant("shapes", shapes, closely);
    add_variant("shapes", 0, 2 * closely);
    all.push_back({{{"length", 32}, {"changed", 100}, {"shapes", 0}, {"life", 3}}, closely});
    for (const std::size_t branches : {2, 4, 8}) add_variant("branches", branches, closely);
    add_variant("wait", 1, seconds(0));
    return all;
  }

  steps(const launch_site& site, const point& at)
      : suite(site),
        pace_{at.value("length", 1), at.value("changed", 0), at.value("shapes", 1)},
        waits_(at.value("wait", 0) != 0) {
    pace_.branches = at.value("branches", 1);
    pace_.life = at.value("life", 1);
    require_room(pace_);
    if (pace_.life != 1 && !pace_.draws_functions())
      throw skip("only shapes that are drawn at random can live for several steps");
    require_bursts();
    if (burst() < burst_kernels && pace_.batch > 4 * burst())
      throw skip("steps of this length would take too long with this kernel");
  }

  /// Throws a skip unless a step is long enough for its shapes and branches.
  static void require_room(const cadence& pace) {
    // Eight kernels have 16 million drawn shapes. Otherwise each kernel is one of two functions.
    const bool has_shapes =
        pace.batch >= 8 || (!pace.draws_functions() && pace.shapes <= std::size_t{1} << pace.batch);
    if (!has_shapes) throw skip("a step of this length has too few shapes");
    if (pace.branches > pace.batch) throw skip("a step has fewer kernels than branches");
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

  /// The kernels after which both sets of arguments have been used equally often.
  [[nodiscard]] std::size_t cycle() const {
    return 2 * (pace_.draws_functions() ? 1 : pace_.shapes) * pace_.batch;
  }

  cadence pace_;
  bool waits_;
};

}  // namespace launchbench::suites
