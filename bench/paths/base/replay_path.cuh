#pragma once

#include <vector>

#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// klaunch::replay with its default options, as a user would write it.
template <class Kernel, bool Dependent>
class replay_path : public step_path<replay_path<Kernel, Dependent>, Kernel, Dependent> {
 public:
  void send(const step& now) {
    replay_([&](klaunch::queue& queue) {
      sides_.clear();
      while (sides_.size() + 1 < this->pace_.branches) sides_.push_back(queue.fork());
      this->for_each_kernel(now, [&](std::size_t branch, std::size_t function, auto&... arguments) {
        klaunch::launch(branch == 0 ? queue : sides_[branch - 1], this->config_,
                        this->handles_[function], arguments...);
      });
      for (klaunch::queue& side : sides_) queue.join(side);
    });
  }

 protected:
  replay_path(Kernel& kernel, const launch_site& site, const cadence& pace)
      : replay_path::step_path(kernel, site, pace), replay_(site.stream) {}

 private:
  klaunch::replay replay_;
  std::vector<klaunch::queue> sides_;
};

}  // namespace launchbench::paths
