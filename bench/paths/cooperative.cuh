#pragma once

#include "bench/paths/base/requirements.hpp"
#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// A cooperative launch through klaunch.
template <class Kernel>
class cooperative final : public stream_path<cooperative<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "cooperative";

  cooperative(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : cooperative::stream_path(kernel, site),
        kernel_(klaunch::kernel::get(site.device, Kernel::entry())) {
    require_cooperative(site.device, kernel_, this->shape_);
  }

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    klaunch::launch_cooperative(this->stream_, this->shape_, kernel_, arguments...);
  }

 private:
  handle_of<Kernel> kernel_;
};

}  // namespace launchbench::paths
