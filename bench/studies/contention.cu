// Do more host threads, or more streams, launch more kernels?
#include <algorithm>
#include <atomic>
#include <future>

#include "bench/harness/cases/design.hpp"
#include "bench/harness/system/pinning.hpp"
#include "bench/studies/counters.cuh"

namespace launchbench::studies {
namespace {

/// Holds threads, spinning, until all have come or one has failed.
class starting_line {
 public:
  explicit starting_line(std::size_t threads) : missing_(threads) {}

  void arrive_and_wait() {
    --missing_;
    while (missing_ != 0 && !is_called_off_) {
    }
  }

  template <class Work>
  auto call_off_if_throws(const Work& work) {
    try {
      return work();
    } catch (...) {
      is_called_off_ = true;
      throw;
    }
  }

 private:
  std::atomic<std::size_t> missing_;
  std::atomic<bool> is_called_off_{false};
};

/// Its time runs from the first thread's first call to the last completion, over all the kernels.
class crowd final : public experiment {
 public:
  crowd(const launch_site& site, const point& at, std::string path)
      : site_(site),
        path_(std::move(path)),
        threads_(at.value("threads", 1)),
        cpus_(usable_cpus(site.device.pci_bus_id())),
        streams_(open_streams(at)),
        output_(site.device, streams_.size()) {
    if (threads_ > cpus_.size()) {
      throw skip("this needs a core for each thread, and has " + std::to_string(cpus_.size()));
    }
  }

  sample take() override {
    output_.reset(site_.stream);
    const std::vector<stint> stints = run_threads();
    stint all = stints.front();
    double host_ns = 0;
    for (std::size_t thread = 0; thread < threads_; ++thread) {
      all.start = std::min(all.start, stints[thread].start);
      all.finished = std::max(all.finished, stints[thread].finished);
      host_ns += nanoseconds_between(stints[thread].start, stints[thread].queued);
      const std::vector<std::size_t> lanes = lanes_of(thread);
      for (const std::size_t count : {warm_up_kernels, timed_kernels}) {
        for (std::size_t i = 0; i < count; ++i)
          output_.expect(lanes[i % lanes.size()], counters::amount);
      }
    }
    output_.check(site_.stream, threads_ * (warm_up_kernels + timed_kernels));
    return per_kernel(nanoseconds_between(all.start, all.finished), host_ns,
                      threads_ * timed_kernels);
  }

 private:
  // For each thread.
  static constexpr std::size_t warm_up_kernels = 128;
  static constexpr std::size_t timed_kernels = 512;

  struct stint {
    host_clock::time_point start;
    host_clock::time_point queued;
    host_clock::time_point finished;
  };

  std::vector<cudaStream_t> open_streams(const point& at) {
    if (at.word("streams") == "legacy") return {CU_STREAM_LEGACY};
    std::vector<cudaStream_t> handles;
    if (at.word("streams") == "per_thread") handles.assign(threads_, CU_STREAM_PER_THREAD);
    for (std::size_t i = 0; i < at.value("streams", 0); ++i) {
      handles.push_back(owned_.emplace_back(site_.device));
    }
    return handles;
  }

  /// The streams among which a thread takes turns. It shares one only if there are too few.
  [[nodiscard]] std::vector<std::size_t> lanes_of(std::size_t thread) const {
    std::vector<std::size_t> lanes;
    for (std::size_t lane = thread % streams_.size(); lane < streams_.size(); lane += threads_) {
      lanes.push_back(lane);
    }
    return lanes;
  }

  std::vector<stint> run_threads() {
    starting_line line(threads_);
    std::vector<std::future<stint>> running;
    line.call_off_if_throws([&] {
      for (std::size_t thread = 0; thread < threads_; ++thread) {
        running.push_back(std::async(std::launch::async, [this, &line, thread] {
          return line.call_off_if_throws([&] { return work(thread, line); });
        }));
      }
    });
    std::vector<stint> stints(threads_);
    for (std::size_t thread = 0; thread < threads_; ++thread)
      stints[thread] = running[thread].get();
    return stints;
  }

  stint work(std::size_t thread, starting_line& line) {
    confine_thread({cpus_[thread]});
    const klaunch::context_scope current(site_.device);
    const std::vector<std::size_t> lanes = lanes_of(thread);
    const auto send_and_wait = [&](std::size_t count) {
      const auto start = host_clock::now();
      output_.launch_by(path_, [&](const auto& launch) {
        for (std::size_t i = 0; i < count; ++i) {
          const std::size_t lane = lanes[i % lanes.size()];
          launch(streams_[lane], lane, counters::amount);
        }
      });
      const auto queued = host_clock::now();
      for (const std::size_t lane : lanes)
        klaunch::detail::driver().stream_synchronize(streams_[lane]);
      return stint{start, queued, host_clock::now()};
    };
    send_and_wait(warm_up_kernels);
    line.arrive_and_wait();
    return send_and_wait(timed_kernels);
  }

  const launch_site& site_;
  std::string path_;
  std::size_t threads_;
  std::vector<int> cpus_;
  std::vector<klaunch::stream> owned_;
  std::vector<cudaStream_t> streams_;
  counters output_;
};

design design_at(const point& /*at*/, const kernel_entry& /*standard*/) {
  return by_experiment<crowd>("count", {"chevron", "driver"});
}

}  // namespace

study contention() {
  const axis streams{"streams", 1, 128, {"legacy", "per_thread"}};
  std::vector<setting> kinds{1, 2, 4, 8};
  kinds.insert(kinds.end(), streams.listed.begin(), streams.listed.end());
  std::vector<point> points;
  for (const setting& kind : kinds) {
    for (const std::size_t threads : {1, 2, 4, 8}) {
      points.push_back({{{"threads", threads}, {"streams", kind}}, seconds(0.008)});
    }
  }
  return {
      "contention", {{"threads", 1, 256}, streams}, points, design_at, stream_policy::own_context};
}

}  // namespace launchbench::studies
