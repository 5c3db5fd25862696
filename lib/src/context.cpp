#include "klaunch/context.hpp"

#include "klaunch/detail/driver.hpp"
#include "stream_scope.hpp"

namespace klaunch {
namespace {

/// For a cuCtxGetId that did not give the expected id.
bool means_gone(CUresult status) noexcept {
  if (status == CUDA_SUCCESS || status == CUDA_ERROR_CONTEXT_IS_DESTROYED ||
      status == CUDA_ERROR_INVALID_CONTEXT)
    return true;
  detail::check_cleanup(status, detail::loaded_driver().ctx_get_id.name);
  return false;
}

[[noreturn]] void fail_as_gone() {
  fail(CUDA_ERROR_CONTEXT_IS_DESTROYED, "klaunch",
       "this object was lost when cudaDeviceReset or another call destroyed its context; make it "
       "again");
}

}  // namespace

context context::primary(CUdevice device) {
  CUcontext handle = nullptr;
  detail::driver().primary_ctx_retain(&handle, device);
  const auto release = [device](CUcontext) {
    detail::loaded_driver().primary_ctx_release.clean_up(device);
  };
  return {{handle, release}, device, device == 0};
}

context context::create(const context& sibling) {
  const auto& cuda = detail::driver();
  const CUdevice device = sibling.device_handle();
  CUcontext handle = nullptr;
  cuda.ctx_create(&handle, CU_CTX_SCHED_AUTO, device);
  const auto destroy = [](CUcontext owned) { detail::loaded_driver().ctx_destroy.clean_up(owned); };
  context created({handle, destroy}, device, false);
  cuda.ctx_pop_current(&handle);
  return created;
}

context detail::until_reset(const context& home) {
  context now = home;
  if (const auto& get_id = driver().ctx_get_id; get_id && !now.id_)
    get_id(now.handle(), &now.id_.emplace());
  return now;
}

bool detail::is_gone(const context& home) noexcept {
  if (!home.id_ || !loaded_driver().ctx_get_id) return false;
  unsigned long long id = 0;
  const CUresult status = loaded_driver().ctx_get_id.status(home.handle(), &id);
  return (status != CUDA_SUCCESS || id != *home.id_) && means_gone(status);
}

void detail::require_usable(const context& home) {
  if (home.handle() == nullptr) fail_as_moved_from();
  if (is_gone(home)) fail_as_gone();
}

void detail::fail_if_gone(CUresult status) {
  if (means_gone(status)) fail_as_gone();
}

void detail::fail_as_moved_from() {
  fail(CUDA_ERROR_INVALID_HANDLE, "klaunch", "this object was moved from, or has no context");
}

CUdevice context::device_handle() const {
  CUdevice device = device_;
  if (device == unknown_device) {
    const context_scope scope(*this);
    detail::driver().ctx_get_device(&device);
  }
  return device;
}

context_scope::context_scope(const context& wanted) : context_scope(detail::driver(), wanted) {}

void context_scope::replace(CUcontext current, const context& wanted) {
  const auto& cuda = detail::loaded_driver();
  if (current == nullptr && wanted.is_runtime_default_) {
    cuda.ctx_set_current(wanted.handle());
    return;
  }
  cuda.ctx_push_current(wanted.handle());
  pushed_ = true;
}

void context_scope::pop() noexcept {
  CUcontext popped = nullptr;
  detail::loaded_driver().ctx_pop_current.clean_up(&popped);
}

}  // namespace klaunch
