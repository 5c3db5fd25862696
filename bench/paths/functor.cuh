#pragma once

#include "bench/paths/base/stream_path.cuh"

namespace launchbench::paths {

template <class Kernel>
struct body_call {
  template <class... Parameters>
  __device__ void operator()(std::size_t thread, Parameters... parameters) const {
    Kernel::body(static_cast<unsigned>(thread), parameters...);
  }
};

template <class Kernel, class... Parameters>
klaunch::functor::handle<body_call<Kernel>, Parameters...> bind_body(
    const klaunch::device& device, void (* /*plain*/)(Parameters...)) {
  return klaunch::functor::get<Parameters...>(device, body_call<Kernel>{});
}

/// The body as a class's member, through klaunch's generic entry. The count gives the shape.
template <class Kernel>
class functor final : public stream_path<functor<Kernel>, Kernel> {
 public:
  static constexpr const char* name = "functor";
  using need = needs::body;

  functor(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : functor::stream_path(kernel, site),
        bound_(bind_body<Kernel>(site.device, Kernel::entry())) {}

  template <class... Arguments>
  void launch(Arguments&... arguments) {
    klaunch::launch(this->stream_, threads_, bound_, arguments...);
  }

 private:
  std::size_t threads_ = std::size_t{this->shape_.grid.x} * this->shape_.block.x;
  decltype(bind_body<Kernel>(std::declval<klaunch::device>(), Kernel::entry())) bound_;
};

}  // namespace launchbench::paths
