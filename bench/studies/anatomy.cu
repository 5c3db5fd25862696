// Where does the time of one launch go? The call returns, the kernel starts and ends, the host
// wakes.
#include <klaunch/detail/driver.hpp>
#include <utility>

#include "bench/harness/cases/design.hpp"
#include "bench/harness/sampling/gpu_clock.hpp"
#include "generated/paths.hpp"
#include "kernels/stamp.cuh"

namespace launchbench::studies {
namespace {

using kernels::stamp;

const kernel_entry& stamp_on_every_path() {
  static const kernel_entry entry = own_kernel<stamp>(path_list<LAUNCHBENCH_PATHS>{});
  return entry;
}

class waiter {
 public:
  waiter(const launch_site& site, const std::string& way)
      : stream_(site.stream),
        polls_(way == "polling"),
        uses_event_(way == "event" || way == "blocking"),
        event_(site.device, make_event(way == "blocking")) {}

  void operator()(const counted_launcher& launches) const {
    if (polls_) {
      while (!stream_.is_idle()) {
      }
    } else if (uses_event_) {
      cuda_.event_record(event_.get(), stream_);
      cuda_.event_synchronize(event_.get());
    } else {
      launches.wait();
    }
  }

 private:
  static CUevent make_event(bool sleeps) {
    CUevent event = nullptr;
    const unsigned waiting = sleeps ? CU_EVENT_BLOCKING_SYNC : CU_EVENT_DEFAULT;
    klaunch::detail::driver().event_create(&event, CU_EVENT_DISABLE_TIMING | waiting);
    return event;
  }

  const klaunch::detail::driver_table& cuda_ = klaunch::detail::driver();
  const klaunch::stream& stream_;
  bool polls_;
  bool uses_event_;
  klaunch::detail::owned<CUevent> event_;
};

struct trip {
  host_clock::time_point call;
  host_clock::time_point returned;
  host_clock::time_point woke;
};

constexpr std::size_t warm_up_trips = 8;
using trips = std::array<trip, warm_up_trips + 32>;
static_assert(std::tuple_size_v<trips> <= stamp::logged_launches);

/// One kernel on one path, launched and waited for again and again.
class shuttle {
 public:
  shuttle(const kernel_entry& kernel, const std::string& path, const launch_site& site)
      : stream_(site.stream),
        kernel_name_(kernel.name),
        memory_(kernel.make(site.device)),
        path_(path_named(kernel, path).make(*memory_, site, {1})) {}

  trips run(const waiter& wait) {
    trips taken;
    memory_->reset(stream_);
    {
      counted_launcher launches(*path_, stream_);
      for (trip& each : taken) {
        each.call = host_clock::now();
        launches.send(1);
        each.returned = host_clock::now();
        wait(launches);
        each.woke = host_clock::now();
      }
    }
    require_valid(kernel_name_, memory_->mismatch(stream_, taken.size()));
    return taken;
  }

  workload& memory() { return *memory_; }

 private:
  const klaunch::stream& stream_;
  std::string kernel_name_;
  std::unique_ptr<workload> memory_;
  std::unique_ptr<launcher> path_;
};

class time_line final : public experiment {
 public:
  time_line(const launch_site& site, const point& at, const std::string& path,
            const kernel_entry* standard)
      : stream_(site.stream),
        clock_(site),
        wait_(site, at.word("sync")),
        stamped_(stamp_on_every_path(), path, site),
        plain_(*standard, path, site) {}

  sample take() override {
    const clock_match before = clock_.match();
    const trips stamped = stamped_.run(wait_);
    const clock_match clocks = before.spanning(clock_.match());
    const trips plain = plain_.run(wait_);
    const auto log = static_cast<workload_of<stamp>&>(stamped_.memory()).kernel().log(stream_);

    std::vector<sample> samples;
    for (std::size_t i = warm_up_trips; i < stamped.size(); ++i) {
      const trip& each = stamped[i];
      const auto since_call = [&](std::uint64_t gpu_ns) {
        return clocks.since(in_nanoseconds(each.call), static_cast<std::int64_t>(gpu_ns));
      };
      samples.push_back({nanoseconds_between(each.call, each.woke),
                         nanoseconds_between(each.call, each.returned),
                         1,
                         {{"starts_ns", since_call(log[i].start_ns)},
                          {"ends_ns", since_call(log[i].end_ns)},
                          {"clock_error_ns", clocks.error_ns()},
                          {"plain_ns", nanoseconds_between(plain[i].call, plain[i].woke)}}});
    }
    return median_of(samples);
  }

 private:
  const klaunch::stream& stream_;
  gpu_clock clock_;
  waiter wait_;
  shuttle stamped_;
  shuttle plain_;
};

design design_at(const point& at, const kernel_entry& standard) {
  std::vector<std::string> paths;
  for (const path_entry& path : stamp_on_every_path().paths) {
    if (path.sends == traffic::bursts) paths.push_back(path.name);
  }
  if (at.word("sync") != "stream") paths = {"chevron", "driver", "graph"};
  return by_experiment<time_line>(stamp::name, paths, &standard);
}

}  // namespace

study anatomy() {
  const axis sync = axis::one_of("sync", {"stream", "event", "polling", "blocking"});
  std::vector<point> points;
  points.reserve(sync.listed.size());
  for (const std::string& way : sync.listed) points.push_back({{{"sync", way}}, seconds(0.012)});
  return {"anatomy", {sync}, points, design_at};
}

}  // namespace launchbench::studies
