#pragma once

#include <vector>

#include "bench/harness/suite.hpp"

namespace launchbench::suites {

/// How long from call to result? One launch into an idle stream, then a wait.
class round_trip final : public suite {
 public:
  static constexpr const char* name = "round_trip";
  static std::vector<point> points() { return {{{}, seconds(0.006)}}; }

  round_trip(const launch_site& /*site*/, const point& /*at*/) {}

  [[nodiscard]] cadence pace() const override { return {1}; }

  void warm_up(feeder& launches) override {
    for (int trip = 0; trip < warm_up_trips; ++trip) launches.time_to_completion(1);
  }

  sample measure(feeder& launches) override {
    for (sample& trip : trips_) trip = launches.time_to_completion(1);
    return median_of(trips_);
  }

 private:
  static constexpr int warm_up_trips = 8;

  std::vector<sample> trips_ = std::vector<sample>(32);
};

}  // namespace launchbench::suites
