#pragma once

#include "bench/harness/cases/suite.hpp"
#include "bench/harness/sampling/interleave.hpp"
#include "bench/harness/system/clock.hpp"

namespace launchbench::suites {

/// How long is the host thread held? A burst never fills the queue, and drains untimed.
class enqueue final : public suite {
 public:
  static constexpr const char* name = "enqueue";
  // Long, because the host is noisy and the paths differ by a few percent.
  static std::vector<point> points() { return {{{}, seconds(0.032)}}; }

  enqueue(const launch_site& site, const point& /*at*/) : suite(site) {}

  [[nodiscard]] bool interleaves() const override { return burst() >= shortest_interleaved_burst; }

  sample measure(counted_launcher& launches) override {
    double held_ns = 0;
    for (std::size_t sent = 0; sent < bursts; ++sent) {
      held_ns += nanoseconds_for([&] { launches.send(burst()); });
      launches.wait();
    }
    return per_kernel(held_ns, held_ns, bursts * burst());
  }

 private:
  // A launch's cost rises and falls over some 300 launches, so one burst would catch only a part.
  static constexpr std::size_t bursts = 3;
};

}  // namespace launchbench::suites
