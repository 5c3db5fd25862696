#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>

#include "bench/harness/cases/launcher.hpp"

namespace launchbench::paths {

/// The loop of every path that makes one call per kernel. `Path::launch(arguments...)` is inlined
/// into it, so paths differ in that call and nothing else.
template <class Path, class Kernel>
class stream_path : public launcher {
 public:
  using need = needs::entry;

  void enqueue(std::size_t first, std::size_t count) override {
    arguments_.for_each(first, count, [this](auto&... arguments) {
      static_cast<Path*>(this)->launch(arguments...);
    });
  }

  // Among other launches, a dependent one holds the host 10% longer than among its own kind.
  [[nodiscard]] bool can_be_interleaved() const override { return !shape_.dependent; }

 protected:
  stream_path(Kernel& kernel, const launch_site& site)
      : stream_(site.stream), shape_(kernel.shape()), arguments_(kernel) {}

  cudaStream_t stream_;
  klaunch::launch_config shape_;

 private:
  argument_cycle<Kernel> arguments_;
};

}  // namespace launchbench::paths
