#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/harness/cases/launcher.hpp"
#include "bench/paths/base/dependent_entry.cuh"

namespace launchbench::paths {

/// The same body as another function, from which steps of other shapes are made.
template <class Kernel, bool Dependent, class... Parameters>
__global__ void twin_entry(Parameters... parameters) {
  if constexpr (Dependent) {
    klaunch::wait_for_predecessor();
    klaunch::trigger_successor();
  }
  Kernel::body(kernels::thread_index(), parameters...);
}

/// A kernel's entry, then its twin.
template <class Kernel, bool Dependent, class... Parameters>
std::array<void (*)(Parameters...), 2> step_entries([[maybe_unused]] void (*plain)(Parameters...)) {
  if constexpr (Dependent) {
    return {dependent_entry<Kernel, Parameters...>, twin_entry<Kernel, true, Parameters...>};
  } else {
    return {plain, twin_entry<Kernel, false, Parameters...>};
  }
}

/// The loop of the paths that send steps. All follow one script, and `Path::send(step)` is inlined.
template <class Path, class Kernel, bool Dependent>
class step_path : public launcher {
 public:
  static constexpr traffic sends = traffic::steps;
  using need = needs::alternates;

  void enqueue(std::size_t first, std::size_t count) override {
    const std::size_t shapes = std::max<std::size_t>(pace_.shapes, 1);
    for (std::size_t number = first / pace_.batch; count != 0; ++number, count -= pace_.batch) {
      const std::uint64_t shape = pace_.shapes == 0 ? ++last_new_shape_ : number % shapes;
      static_cast<Path*>(this)->send({shape, number / shapes % 2});
    }
  }

 protected:
  using argument_tuple = typename argument_cycle<Kernel>::entries::value_type;

  struct step {
    /// Bit i picks the function of kernel i.
    std::uint64_t shape;
    /// Which of the alternates the changing kernels take.
    std::size_t turn;

    [[nodiscard]] std::size_t function(std::size_t i) const {
      return i < 64 ? (shape >> i) & 1U : 0;
    }
  };

  step_path(Kernel& kernel, const launch_site& site, const cadence& pace)
      : stream_(site.stream),
        config_(kernel.shape()),
        pace_(pace),
        entries_(step_entries<Kernel, Dependent>(Kernel::entry())),
        handles_{klaunch::kernel::get(site.device, entries_[0]),
                 klaunch::kernel::get(site.device, entries_[1])} {
    static_assert(argument_cycle<Kernel>::period == 1,
                  "a kernel with alternates has one plain set");
    if (Dependent) klaunch::require(klaunch::features::programmatic_edges, site.device);
    config_.dependent = Dependent;
    for (std::size_t turn = 0; turn < 2; ++turn) {
      for (std::size_t i = 0; i < pace.batch; ++i) {
        arguments_[turn].push_back(pace.changes(i) ? kernel.alternates()[turn]
                                                   : kernel.arguments()[0]);
      }
    }
  }

  /// Calls `launch(function, arguments...)` for each kernel of the step.
  template <class Launch>
  void for_each_kernel(const step& now, const Launch& launch) {
    for (std::size_t i = 0; i < pace_.batch; ++i) {
      std::apply([&](auto&... values) { launch(now.function(i), values...); },
                 arguments_[now.turn][i]);
    }
  }

  cudaStream_t stream_;
  klaunch::launch_config config_;
  cadence pace_;
  std::array<signature_of<Kernel>*, 2> entries_;
  std::array<handle_of<Kernel>, 2> handles_;
  std::array<std::vector<argument_tuple>, 2> arguments_;

 private:
  std::uint64_t last_new_shape_ = 0;
};

}  // namespace launchbench::paths
