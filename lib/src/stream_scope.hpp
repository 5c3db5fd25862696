// All in line: around a launch, the calls between these few checks cost as much as a driver query.
#pragma once

#include "held_calls.hpp"
#include "klaunch/context.hpp"
#include "klaunch/detail/driver.hpp"
#include "klaunch/stream.hpp"

namespace klaunch {
namespace detail {

/// `status` is that of a cuCtxGetId that did not give the expected id.
void fail_if_gone(CUresult status);

}  // namespace detail

// One cuCtxGetId(nullptr) could replace both queries. It is no quicker, and on a thread with no
// context it is an error that compute-sanitizer reports.
[[gnu::always_inline]] inline context_scope::context_scope(const detail::driver_table& cuda,
                                                           const context& wanted) {
  if (wanted.handle() == nullptr) detail::fail_as_moved_from();
  if (wanted.id_ && cuda.ctx_get_id) {
    unsigned long long id = 0;
    const CUresult status = cuda.ctx_get_id.status(wanted.handle(), &id);
    if (status != CUDA_SUCCESS || id != *wanted.id_) detail::fail_if_gone(status);
  }
  CUcontext current = nullptr;
  cuda.ctx_get_current(&current);
  if (current != wanted.handle()) replace(current, wanted);
}

namespace detail {

/// What every use of a stream starts with: `home` is current, neither it nor the stream was lost
/// in a reset, and the calls that a step has recorded for the stream are ahead in it.
class stream_scope {
 public:
  stream_scope(const context& home, const stream_ref& stream)
      : stream_scope(driver(), home, stream) {}
  [[gnu::always_inline]] stream_scope(const driver_table& cuda, const context& home,
                                      const stream_ref& stream)
      : current_(cuda, home) {
    if (const context* its = stream.known_home(); its != nullptr && !its->is_same_as(home))
      require_usable(*its);
    if (held_calls::is_any_step_open()) held_calls::send_all_for(stream.handle());
  }

 private:
  context_scope current_;
};

}  // namespace detail
}  // namespace klaunch
