// How bad can one launch get: by chance, after an idle spell, and with a full queue?
#include <array>
#include <thread>
#include <utility>

#include "bench/harness/cases/design.hpp"
#include "bench/harness/sampling/gate.hpp"

namespace launchbench::studies {
namespace {

void require_short_kernel(const launch_site& site) {
  if (site.burst < burst_kernels) throw skip("thousands of launches would take too long");
}

/// Its launches go one at a time.
class single_launches : public suite {
 public:
  using suite::suite;

  [[nodiscard]] cadence pace() const override { return {1}; }

  void warm_up(counted_launcher& launches) override {
    for (std::size_t trip = 0; trip < (burst() + 3) / 4; ++trip) launches.time_to_completion(1);
  }
};

/// Round trips, with quantiles of the trip and of the call.
class distribution final : public single_launches {
 public:
  distribution(const launch_site& site, const point& at)
      : trips_ns_(at.value("launches", 0)), calls_ns_(trips_ns_.size()) {
    require_short_kernel(site);
  }

  sample measure(counted_launcher& launches) override {
    for (std::size_t i = 0; i < trips_ns_.size(); ++i) {
      const sample trip = launches.time_to_completion(1);
      trips_ns_[i] = trip.real_ns;
      calls_ns_[i] = trip.host_ns;
    }
    sample taken{quantile(trips_ns_, 0.5), quantile(calls_ns_, 0.5), trips_ns_.size()};
    for (const auto& [name, share] : quantiles) {
      taken.figures[std::string("trip_") + name + "_ns"] = quantile(trips_ns_, share);
      taken.figures[std::string("call_") + name + "_ns"] = quantile(calls_ns_, share);
    }
    return taken;
  }

 private:
  static constexpr std::array<std::pair<const char*, double>, 4> quantiles{
      {{"p90", 0.9}, {"p99", 0.99}, {"p999", 0.999}, {"max", 1}}};

  std::vector<double> trips_ns_;
  std::vector<double> calls_ns_;
};

/// One round trip, after the GPU has had nothing to do.
class after_idle final : public single_launches {
 public:
  after_idle(const launch_site& site, const point& at)
      : single_launches(site),
        spell_(at.value("idle_us", 0)),
        sleeps_(at.word("host") == "asleep") {}

  sample measure(counted_launcher& launches) override {
    sleeps_ ? std::this_thread::sleep_for(spell_) : spin_for(spell_);
    return launches.time_to_completion(1);
  }

 private:
  std::chrono::microseconds spell_;
  bool sleeps_;
};

/// Launches into a stalled stream until a call blocks. Its time is that of the calls before.
class queue_depth final : public single_launches {
 public:
  queue_depth(const launch_site& site, const point& at)
      : stall_(at.value("stall_ms", 0)), gate_(site, stall_) {
    require_short_kernel(site);
  }

  sample measure(counted_launcher& launches) override {
    // A miss may only mean that the host thread lost its core.
    for (int attempt = 0; attempt < 3; ++attempt) {
      std::size_t depth = 0;
      double filling_ns = 0;
      double last_ns = 0;
      const bool held = gate_.hold_while([&] {
        while (depth < most_launches) {
          last_ns = nanoseconds_for([&] { launches.send(1); });
          if (gate_.has_timed_out()) return;
          filling_ns += last_ns;
          ++depth;
        }
      });
      const bool blocked = std::chrono::duration<double, std::nano>(last_ns) > stall_ / 4;
      if (held || !blocked || depth == 0) continue;
      sample taken = per_kernel(filling_ns, filling_ns, depth);
      taken.figures["depth_launches"] = static_cast<double>(depth);
      return taken;
    }
    throw skip(
        "no call blocked behind the gate; this needs a longer stall_ms, or launches that "
        "do not wait");
  }

 private:
  static constexpr std::size_t most_launches = 1'000'000;

  std::chrono::milliseconds stall_;
  gate gate_;
};

design design_at(const point& at, const kernel_entry& standard) {
  if (at.has("idle_us"))
    return by_suite<after_idle>(on_paths(standard, {"chevron", "callable", "driver", "graph"}));
  const kernel_entry kernel =
      on_paths(standard, {"chevron", "callable", "driver", "kernel_get", "graph"});
  return at.has("stall_ms") ? by_suite<queue_depth>(kernel) : by_suite<distribution>(kernel);
}

}  // namespace

study tail() {
  const axis host = axis::one_of("host", {"busy", "asleep"});
  std::vector<point> points{{{{"launches", 10'000}}, seconds(0)}, {{{"stall_ms", 50}}, seconds(0)}};
  for (const std::string& state : host.listed) {
    for (const std::size_t idle_us : {10, 100, 1000, 10'000, 100'000}) {
      points.push_back({{{"host", state}, {"idle_us", idle_us}}, seconds(0.01)});
    }
  }
  return {"tail",
          {{"launches", 1000, 1'000'000}, {"stall_ms", 10, 1000}, host, {"idle_us", 0, 10'000'000}},
          points,
          design_at};
}

}  // namespace launchbench::studies
