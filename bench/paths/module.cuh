#pragma once

#include "bench/harness/system/system_files.hpp"
#include "bench/paths/base/handle_path.cuh"

namespace launchbench::paths {

/// The same kernel, loaded by name from the fatbin beside the program.
template <class Kernel>
class module final : public handle_path<Kernel> {
 public:
  static constexpr const char* name = "module";
  using need = needs::image;

  module(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : module::handle_path(kernel, site,
                            klaunch::module::load(site.device, program_folder() / "kernels.fatbin")
                                .template kernel<signature_of<Kernel>>(Kernel::symbol)) {}
};

}  // namespace launchbench::paths
