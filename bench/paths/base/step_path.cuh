#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/system/errors.hpp"
#include "bench/paths/base/dependent_entry.cuh"
#include "bench/paths/base/step_script.hpp"

namespace launchbench::paths {

/// The same body as other functions, from which steps of other shapes are made.
template <std::size_t Twin, class Kernel, bool Dependent, class... Parameters>
__global__ void twin_entry(Parameters... parameters) {
  if constexpr (Dependent) {
    klaunch::wait_for_predecessor();
    klaunch::trigger_successor();
  }
  Kernel::body(kernels::thread_index(), parameters...);
}

template <class Kernel, bool Dependent, class... Parameters, std::size_t... Twin>
std::array<void (*)(Parameters...), step_functions> with_twins(
    void (*first)(Parameters...), std::index_sequence<Twin...> /*each*/) {
  return {first, twin_entry<Twin, Kernel, Dependent, Parameters...>...};
}

/// A kernel's entry, then its twins.
template <class Kernel, bool Dependent, class... Parameters>
auto step_entries(void (*first)(Parameters...)) {
  if constexpr (Dependent) first = dependent_entry<Kernel, Parameters...>;
  return with_twins<Kernel, Dependent>(first, std::make_index_sequence<step_functions - 1>{});
}

/// The loop of the paths that send steps. All follow one script, and `Path::send(step)` is inlined.
template <class Path, class Kernel, bool Dependent>
class step_path : public launcher {
 public:
  static constexpr traffic sends = traffic::steps;
  using need = needs::alternates;

  void enqueue(std::size_t first, std::size_t count) override {
    for (std::size_t number = first / pace_.batch; count != 0; ++number, count -= pace_.batch)
      static_cast<Path*>(this)->send(script_.next(number));
  }

 protected:
  using argument_tuple = typename argument_cycle<Kernel>::entries::value_type;

  step_path(Kernel& kernel, const launch_site& site, const cadence& pace)
      : stream_(site.stream),
        config_(kernel.shape()),
        pace_(pace),
        entries_(step_entries<Kernel, Dependent>(Kernel::entry())),
        script_(pace) {
    static_assert(argument_cycle<Kernel>::period == 1,
                  "a kernel with alternates has one plain set");
    if (Dependent) klaunch::require(klaunch::features::programmatic_edges, site.device);
    config_.dependent = Dependent;
    for (std::size_t i = 0; i < (pace.draws_functions() ? step_functions : 2); ++i)
      handles_.push_back(klaunch::kernel::get(site.device, entries_[i]));
    for (std::size_t turn = 0; turn < 2; ++turn) {
      for (std::size_t i = 0; i < pace.batch; ++i) {
        arguments_[turn].push_back(
            on_branch(pace.changes(i) ? kernel.alternates()[turn] : kernel.arguments()[0],
                      i % pace.branches));
      }
    }
  }

  /// Calls `launch(branch, function, arguments...)` for each kernel of the step. The kernels take
  /// turns among the branches.
  template <class Launch>
  void for_each_kernel(const step& now, const Launch& launch) {
    std::size_t branch = 0;
    for (std::size_t i = 0; i < pace_.batch; ++i) {
      std::apply([&](auto&... values) { launch(branch, now.function(i), values...); },
                 arguments_[now.turn][i]);
      if (++branch == pace_.branches) branch = 0;
    }
  }

  cudaStream_t stream_;
  klaunch::launch_config config_;
  cadence pace_;
  std::array<signature_of<Kernel>*, step_functions> entries_;
  std::vector<handle_of<Kernel>> handles_;
  std::array<std::vector<argument_tuple>, 2> arguments_;

 private:
  static argument_tuple on_branch(const argument_tuple& values, std::size_t branch) {
    if constexpr (has_branches<Kernel>) {
      return Kernel::on_branch(values, branch);
    } else {
      if (branch != 0) throw skip("the kernel offers no memory for each branch");
      return values;
    }
  }

  step_script script_;
};

}  // namespace launchbench::paths
