#include "klaunch/queue.hpp"

#include "replay/recorder.hpp"

namespace klaunch {

void queue::copy(void* to, const void* from, std::size_t bytes) {
  recorder_.add_copy(to, from, bytes);
}

void queue::memset(void* to, int byte, std::size_t bytes) { recorder_.add_memset(to, byte, bytes); }

void queue::capture_erased(void (*call)(void*, cudaStream_t), void* erased, bool takes_stream) {
  recorder_.add_captured([call, erased](cudaStream_t stream) { call(erased, stream); },
                         takes_stream);
}

void queue::add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                       void** arguments, detail::argument_sizes sizes, bool cooperative) {
  recorder_.add_kernel(config, kernel, arguments, sizes, cooperative);
}

}  // namespace klaunch
