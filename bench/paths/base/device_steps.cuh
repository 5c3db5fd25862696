// For paths whose loop over launches runs on the GPU.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "bench/harness/cases/launcher.hpp"
#include "kernels/entry.cuh"

namespace launchbench::paths {

/// A body with its arguments. std::tuple does not work in device code.
template <class Kernel, class Tuple>
struct bound_body;

template <class Kernel>
struct bound_body<Kernel, std::tuple<>> {
  template <class... Earlier>
  __device__ void run(Earlier... earlier) const {
    Kernel::body(earlier...);
  }
  void assign() {}
};

template <class Kernel, class First, class... Rest>
struct bound_body<Kernel, std::tuple<First, Rest...>> {
  template <class... Earlier>
  __device__ void run(Earlier... earlier) const {
    rest.run(earlier..., first);
  }
  void assign(First value, Rest... others) {
    first = value;
    rest.assign(others...);
  }

  First first;
  bound_body<Kernel, std::tuple<Rest...>> rest;
};

/// A kernel's whole cycle of arguments, as one kernel parameter.
template <class Kernel>
class device_steps {
 public:
  explicit device_steps(Kernel& kernel) : threads_(kernel.shape().grid.x * kernel.shape().block.x) {
    auto* step = steps_;
    argument_cycle<Kernel>(kernel).for_each(0, period,
                                            [&](auto... values) { step++->assign(values...); });
  }

  /// This thread's part of launch number `launch`. Threads past the kernel's own shape have none.
  __device__ void run(unsigned launch) const {
    const unsigned thread = kernels::thread_index();
    // Unrolled, because a run-time index would copy the parameter to local memory.
#pragma unroll
    for (unsigned place = 0; place < period; ++place) {
      if (launch % period == place && thread < threads_) steps_[place].run(thread);
    }
  }

 private:
  static constexpr unsigned period = argument_cycle<Kernel>::period;

  bound_body<Kernel, typename argument_cycle<Kernel>::entries::value_type> steps_[period]{};
  unsigned threads_;
};

}  // namespace launchbench::paths
