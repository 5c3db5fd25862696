#pragma once

#include <algorithm>
#include <vector>

#include "bench/harness/cases/suite.hpp"

namespace launchbench::suites {

/// How long from call to result? One launch into an idle stream, then a wait.
class round_trip final : public suite {
 public:
  static constexpr const char* name = "round_trip";
  static std::vector<point> points() { return {{{}, seconds(0.006)}}; }

  round_trip(const launch_site& site, const point& /*at*/)
      : trips_(std::max<std::size_t>(site.burst / 4, 3)) {}

  [[nodiscard]] cadence pace() const override { return {1}; }

  void warm_up(counted_launcher& launches) override {
    for (std::size_t trip = 0; trip < (trips_.size() + 3) / 4; ++trip)
      launches.time_to_completion(1);
  }

  sample measure(counted_launcher& launches) override {
    for (sample& trip : trips_) trip = launches.time_to_completion(1);
    return median_of(trips_);
  }

 private:
  std::vector<sample> trips_;
};

}  // namespace launchbench::suites
