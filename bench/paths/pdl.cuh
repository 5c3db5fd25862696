#pragma once

#include "bench/paths/base/dependent_entry.cuh"
#include "bench/paths/base/handle_path.cuh"

namespace launchbench::paths {

/// Programmatic dependent launch: each kernel is set up while the one before still runs.
template <class Kernel>
class pdl final : public handle_path<Kernel> {
 public:
  static constexpr const char* name = "pdl";
  using need = needs::body;

  pdl(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : pdl::handle_path(kernel, site,
                         klaunch::kernel::get(site.device, entry_like(Kernel::entry()))) {
    this->shape_ = this->shape_.with_dependent_launch();
  }

 private:
  template <class... Parameters>
  static auto entry_like(void (* /*plain*/)(Parameters...)) {
    return &dependent_entry<Kernel, Parameters...>;
  }
};

}  // namespace launchbench::paths
