#include "klaunch/queue.hpp"

#include "replay/recorder.hpp"

namespace klaunch {

detail::recorder& queue::open() const {
  recorder_->start_call(step_);
  return *recorder_;
}

queue queue::fork() {
  queue branch(*recorder_, step_, open().new_branch());
  branch.join(*this);
  return branch;
}

queue::event queue::record() { return open().record(branch_); }

void queue::wait(const event& done) { open().wait(branch_, done); }

void queue::copy(void* to, const void* from, std::size_t bytes) {
  open().add_copy(branch_, to, from, bytes);
}

void queue::copy_2d(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                    std::size_t width_bytes, std::size_t height) {
  cudaMemcpy3DParms copy{};
  copy.dstPtr = {to, to_pitch, width_bytes, height};
  copy.srcPtr = {const_cast<void*>(from), from_pitch, width_bytes, height};
  copy.extent = {width_bytes, height, 1};
  open().add_box_copy(branch_, copy, "klaunch::queue::copy_2d");
}

void queue::copy_3d(const cudaMemcpy3DParms& copy) {
  open().add_box_copy(branch_, copy, "klaunch::queue::copy_3d");
}

void queue::memset(void* to, int byte, std::size_t bytes) {
  open().add_memset(branch_, to, byte, bytes);
}

void queue::add_erased(void (*enqueue)(void*, cudaStream_t), void* erased, bool takes_stream,
                       bool may_run_at_once) {
  open().add_foreign(branch_, {[enqueue, erased](cudaStream_t stream) { enqueue(erased, stream); },
                               takes_stream, may_run_at_once});
}

void queue::add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                       void** arguments, detail::argument_sizes sizes, bool cooperative) {
  open().add_kernel(branch_, config, kernel, arguments, sizes, cooperative);
}

}  // namespace klaunch
