#include "replay/idle_probe.hpp"

#include <utility>

#include "create.hpp"
#include "replay/relaxed_capture_mode.hpp"

namespace klaunch::detail {
namespace {

// While the GPU is busy. Beside a wait, a mark in every step costs little.
constexpr std::size_t steps_between_marks = 8;

}  // namespace

idle_probe::idle_probe(context home, CUstream stream) : home_(std::move(home)), stream_(stream) {}

void idle_probe::end_costly_step() {
  if (costly_steps_++ % steps_between_marks != 0 && !is_gpu_idle_) return;
  if (!end_) end_ = create<CUevent>(home_, driver().event_create, CU_EVENT_DISABLE_TIMING);
  loaded_driver().event_record(end_->get(), stream_);
  mark_ = end_->get();
}

void idle_probe::read_mark() {
  CUevent mark = std::exchange(mark_, nullptr);
  const context_scope scope(home_);
  is_gpu_idle_ = has_passed(mark, relaxed_capture_mode());
}

}  // namespace klaunch::detail
