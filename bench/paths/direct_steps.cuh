#pragma once

#include "bench/paths/base/side_streams.hpp"
#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// klaunch::launch into the stream for each kernel of a step.
template <class Kernel, bool Dependent>
class direct_steps : public step_path<direct_steps<Kernel, Dependent>, Kernel, Dependent> {
 public:
  static constexpr const char* name = Dependent ? "pdl" : "kernel_get";

  direct_steps(Kernel& kernel, const launch_site& site, const cadence& pace)
      : direct_steps::step_path(kernel, site, pace), streams_(site, pace.branches) {}

  void send(const step& now) {
    streams_.fork();
    this->for_each_kernel(
        now, [this](std::size_t branch, std::size_t function, auto&... arguments) {
          klaunch::launch(streams_[branch], this->config_, this->handles_[function], arguments...);
        });
    streams_.join();
  }

 private:
  side_streams streams_;
};

template <class Kernel>
using kernel_get_steps = direct_steps<Kernel, false>;
template <class Kernel>
using pdl_steps = direct_steps<Kernel, true>;

}  // namespace launchbench::paths
