// What a suite is: see docs/architecture.md for how to add one.
#pragma once

#include <cstddef>
#include <vector>

#include "bench/harness/cases/axes.hpp"
#include "bench/harness/cases/counted_launcher.hpp"
#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/cases/sample.hpp"
#include "bench/harness/system/errors.hpp"

namespace launchbench {

/// Where a suite's cases run. After a context has used several streams, each kernel takes the GPU
/// longer until it next switches contexts. So a suite that uses several has a context of its own.
enum class stream_policy {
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
  static constexpr stream_policy streams = stream_policy::shared;
  /// The axes of its points that the command line may set.
  static std::vector<axis> axes() { return {}; }

  suite() = default;
  explicit suite(const launch_site& site) : burst_(site.burst) {}
  virtual ~suite() = default;
  suite(const suite&) = delete;
  suite& operator=(const suite&) = delete;

  [[nodiscard]] virtual cadence pace() const { return {burst_}; }
  /// Whether interleave() takes the place of measure() for the paths that allow it.
  [[nodiscard]] virtual bool interleaves() const { return false; }

  /// Loads the kernel's module, and refills the caches that the case before has taken over.
  virtual void warm_up(counted_launcher& launches) {
    launches.send(pace().batch);
    launches.wait();
  }

  /// Starts and ends with an idle stream.
  virtual sample measure(counted_launcher& launches) = 0;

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
