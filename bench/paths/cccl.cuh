#pragma once

#include <cuda/launch>

#include "bench/harness/system/errors.hpp"
#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

/// CCCL's cuda::launch, with its configuration built once. Listed only where its headers are found.
template <class Kernel>
class cccl final : public stream_path<cccl<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "cccl";

  cccl(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : cccl::stream_path(kernel, site) {
    if (this->shape_.shared_bytes != 0) throw skip("this path passes no dynamic shared memory");
  }

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    ::cuda::launch(::cuda::stream_ref(this->stream_), config_, Kernel::entry(), arguments...);
  }

 private:
  using config =
      decltype(::cuda::make_config(::cuda::grid_dims(dim3()), ::cuda::block_dims(dim3())));

  config config_ = ::cuda::make_config(::cuda::grid_dims(this->shape_.grid),
                                       ::cuda::block_dims(this->shape_.block));
};

}  // namespace launchbench::paths
