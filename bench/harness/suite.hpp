// What a suite is: see docs/architecture.md for how to add one.
#pragma once

#include <cstddef>
#include <vector>

#include "bench/harness/axes.hpp"
#include "bench/harness/clock.hpp"
#include "bench/harness/launcher.hpp"
#include "bench/harness/outcomes.hpp"
#include "bench/harness/sample.hpp"

namespace launchbench {

/// A suite's only way to launch. It keeps the count that the GPU's output is held against.
class feeder {
 public:
  feeder(launcher& path, const klaunch::stream& stream) : path_(path), stream_(stream) {
    path_.begin();
  }
  ~feeder() { path_.end(); }
  feeder(const feeder&) = delete;
  feeder& operator=(const feeder&) = delete;

  void send(std::size_t kernels) {
    path_.enqueue(sent_, kernels);
    sent_ += kernels;
  }
  void wait() const { path_.wait(stream_); }
  [[nodiscard]] bool is_stream_ordered() const { return path_.is_stream_ordered(); }

  /// From the first call until the host knows that the last kernel has finished.
  sample time_to_completion(std::size_t kernels) {
    const auto start = host_clock::now();
    send(kernels);
    const auto queued = host_clock::now();
    wait();
    const auto finished = host_clock::now();
    return per_kernel(nanoseconds_between(start, finished), nanoseconds_between(start, queued),
                      kernels);
  }

  [[nodiscard]] const launcher& path() const { return path_; }
  [[nodiscard]] std::size_t sent() const { return sent_; }

 private:
  launcher& path_;
  const klaunch::stream& stream_;
  std::size_t sent_ = 0;
};

/// Where a suite's cases run. After a context has used several streams, each kernel takes the GPU
/// longer until it next switches contexts. So a suite that uses several has a context of its own.
enum class seating {
  shared,
  own_context,
  /// A context of its own, and another stream, graph and memory for each sample. Where the driver
  /// puts those moves a GPU time by 10%, and differs from one process to the next.
  many_streams
};

/// One question about a launch. Each also has a name, and a static points().
class suite {
 public:
  static constexpr traffic sends = traffic::bursts;
  static constexpr seating seated = seating::shared;
  /// The axes of its points that the command line may set.
  static std::vector<axis> axes() { return {}; }

  suite() = default;
  explicit suite(const launch_site& site) : burst_(site.burst) {}
  virtual ~suite() = default;
  suite(const suite&) = delete;
  suite& operator=(const suite&) = delete;

  [[nodiscard]] virtual cadence pace() const { return {burst_}; }
  /// Whether weave() takes the place of measure() for the paths that allow it.
  [[nodiscard]] virtual bool weaves() const { return false; }

  /// Loads the kernel's module, and refills the caches that the case before has taken over.
  virtual void warm_up(feeder& launches) {
    launches.send(pace().batch);
    launches.wait();
  }

  /// Starts and ends with an idle stream.
  virtual sample measure(feeder& launches) = 0;

 protected:
  [[nodiscard]] std::size_t burst() const { return burst_; }
  /// For a suite of many bursts.
  void require_bursts() const {
    if (burst_ == 1) throw skip("the kernel is so long that launches cannot matter in a long run");
  }

 private:
  std::size_t burst_ = burst_kernels;
};

}  // namespace launchbench
