#pragma once

#include <cstddef>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/cases/sample.hpp"
#include "bench/harness/system/clock.hpp"

namespace launchbench {

/// A suite's only way to launch. It keeps the count that the GPU's output is held against.
class counted_launcher {
 public:
  counted_launcher(launcher& path, const klaunch::stream& stream) : path_(path), stream_(stream) {
    path_.begin();
  }
  ~counted_launcher() { path_.end(); }
  counted_launcher(const counted_launcher&) = delete;
  counted_launcher& operator=(const counted_launcher&) = delete;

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

}  // namespace launchbench
