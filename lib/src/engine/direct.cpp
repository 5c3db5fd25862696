#include "engine/direct.hpp"

#include "klaunch/detail/driver.hpp"
#include "klaunch/launch.hpp"

namespace klaunch::detail {
namespace {

struct direct_launch {
  void operator()(const kernel_call& call) const {
    const auto send = call.cooperative ? detail::launch_cooperative : detail::launch;
    send(stream, call.config, *call.kernel, recorded.arguments_of(call, scratch));
  }
  void operator()(const copy_call& copy) const {
    driver().memcpy_any(copy.to.address, copy.from.address, copy.bytes, stream);
  }
  void operator()(const box_copy_call& copy) const {
    const CUDA_MEMCPY3D parameters = copy.parameters();
    driver().memcpy_3d(&parameters, stream);
  }
  void operator()(const memset_call& fill) const {
    driver().memset_bytes(fill.to.address, fill.byte, fill.bytes, stream);
  }
  // The driver frees a destroyed graph only once it has run.
  void operator()(const captured_call& captured) const {
    captured.work->instantiate().launch(stream);
  }

  const call_list& recorded;
  cudaStream_t stream;
  std::vector<void*>& scratch;
};

}  // namespace

void launch_directly(const call_list& calls, std::size_t index, cudaStream_t stream,
                     std::vector<void*>& scratch) {
  std::visit(direct_launch{calls, stream, scratch}, calls[index]);
}

}  // namespace klaunch::detail
