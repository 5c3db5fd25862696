#pragma once

#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// klaunch::replay with its default options, as a user would write it.
template <class Kernel, bool Dependent>
class replay_path : public step_path<replay_path<Kernel, Dependent>, Kernel, Dependent> {
 public:
  void send(const typename replay_path::step& now) {
    replay_([&](klaunch::queue& queue) {
      this->for_each_kernel(now, [&](std::size_t function, auto&... arguments) {
        klaunch::launch(queue, this->config_, this->handles_[function], arguments...);
      });
    });
  }

 protected:
  replay_path(Kernel& kernel, const launch_site& site, const cadence& pace)
      : replay_path::step_path(kernel, site, pace), replay_(site.stream) {}

 private:
  klaunch::replay replay_;
};

}  // namespace launchbench::paths
