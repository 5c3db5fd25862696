#pragma once

#include "bench/paths/base/step_path.cuh"

namespace launchbench::paths {

/// klaunch::launch into the stream for each kernel of a step.
template <class Kernel, bool Dependent>
class direct_steps : public step_path<direct_steps<Kernel, Dependent>, Kernel, Dependent> {
 public:
  static constexpr const char* name = Dependent ? "pdl" : "kernel_get";

  direct_steps(Kernel& kernel, const launch_site& site, const cadence& pace)
      : direct_steps::step_path(kernel, site, pace) {}

  void send(const typename direct_steps::step& now) {
    this->for_each_kernel(now, [this](std::size_t function, auto&... arguments) {
      klaunch::launch(this->stream_, this->config_, this->handles_[function], arguments...);
    });
  }
};

template <class Kernel>
using kernel_get_steps = direct_steps<Kernel, false>;
template <class Kernel>
using pdl_steps = direct_steps<Kernel, true>;

}  // namespace launchbench::paths
