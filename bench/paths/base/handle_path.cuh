#pragma once

#include <utility>

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// klaunch::launch on a kept handle. Paths on it differ in the handle and the configuration.
template <class Kernel>
class handle_path : public stream_path<handle_path<Kernel>, Kernel> {
 public:
  template <class... Arguments>
  void launch(Arguments&... arguments) {
    klaunch::launch(this->stream_, this->shape_, kernel_, arguments...);
  }

 protected:
  handle_path(Kernel& kernel, const launch_site& site, handle_of<Kernel> handle)
      : handle_path::stream_path(kernel, site), kernel_(std::move(handle)) {}

 private:
  handle_of<Kernel> kernel_;
};

}  // namespace launchbench::paths
