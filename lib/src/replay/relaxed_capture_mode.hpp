#pragma once

#include <cuda.h>

#include "klaunch/detail/driver.hpp"

namespace klaunch::detail {

/// Asking about an event would otherwise break a capture that another thread has begun.
class relaxed_capture_mode {
 public:
  relaxed_capture_mode() { loaded_driver().exchange_capture_mode(&mode_); }
  ~relaxed_capture_mode() { loaded_driver().exchange_capture_mode.clean_up(&mode_); }
  relaxed_capture_mode(const relaxed_capture_mode&) = delete;
  relaxed_capture_mode& operator=(const relaxed_capture_mode&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// It never waits.
inline bool has_passed(CUevent event, const relaxed_capture_mode& /*meanwhile*/) {
  const auto& query = loaded_driver().event_query;
  const CUresult status = query.status(event);
  if (status != CUDA_ERROR_NOT_READY) check(status, query.name);
  return status == CUDA_SUCCESS;
}

}  // namespace klaunch::detail
