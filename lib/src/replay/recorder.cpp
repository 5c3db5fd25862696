#include "replay/recorder.hpp"

#include <atomic>
#include <stdexcept>
#include <utility>

#include "klaunch/detail/driver.hpp"
#include "replay/captured.hpp"
#include "stream_scope.hpp"

namespace klaunch::detail {
namespace {

// Past this many kernels and ranges, they are forgotten between steps, and their modules let go.
constexpr std::size_t most_remembered = 4096;

std::uint64_t next_id() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

}  // namespace

class recorder::phase_scope {
 public:
  phase_scope(phase& current, phase wanted)
      : current_(current), before_(std::exchange(current, wanted)) {}
  ~phase_scope() { current_ = before_; }
  phase_scope(const phase_scope&) = delete;
  phase_scope& operator=(const phase_scope&) = delete;

 private:
  phase& current_;
  phase before_;
};

recorder::recorder(context home, cudaStream_t stream, bool checks_stream_use, step_sender& sender)
    : id_(next_id()),
      home_(std::move(home)),
      stream_(stream),
      checks_stream_use_(checks_stream_use),
      sender_(sender) {}

std::uint64_t recorder::begin() {
  require_phase(phase::between_steps);
  require_usable(home_);
  if (checks_.size() > most_remembered) forget_kernels();
  forks_ = 0;
  sender_.begin();
  phase_ = phase::recording;
  start_holding(stream_);
  return ++step_number_;
}

void recorder::finish(const stream_ref& stream) {
  phase_ = phase::sending;
  stream_check_.finish();
  if (batch_.empty() && !sender_.has_begun()) return;
  const stream_scope scope(home_, stream);
  sender_.finish(batch_);
}

void recorder::end() noexcept {
  stop_holding();
  stream_check_.abandon();
  start_batch();
  captures_.clear();
  phase_ = phase::between_steps;
}

void recorder::forget_kernels() {
  require_phase(phase::between_steps);
  checks_.forget();
  sender_.graphs().forget_functions();
}

void recorder::require_phase(phase wanted) const {
  if (phase_ == wanted) return;
  throw std::logic_error(
      phase_ == phase::capturing
          ? "klaunch: inside queue.capture or queue.call, use the stream and not the queue"
          : "klaunch: a replay cannot be used inside its own step; use the queue");
}

void recorder::fail_outside(std::uint64_t step) const {
  if (step != step_number_ || phase_ == phase::between_steps)
    throw std::logic_error("klaunch: this queue's step has ended; fork its branch in each step");
  require_phase(phase::recording);
}

// Before the first call is recorded, work on the stream is in order.
void recorder::watch_stream() {
  if (checks_stream_use_ && !batch_.empty()) stream_check_.start();
}

void recorder::send_held() {
  if (phase_ != phase::recording || batch_.empty()) return;
  stream_check_.finish();
  const context_scope scope(home_);
  send_early(&direct_reasons::stream_use);
}

void recorder::send_early(direct_reason why) {
  const phase_scope sending(phase_, phase::sending);
  try {
    sender_.send_early(batch_, why);
  } catch (...) {
    // Some are queued, and must not be sent again if the step goes on.
    start_batch();
    throw;
  }
  start_batch();
}

void recorder::start_batch() noexcept {
  batch_.clear();
  ++batch_number_;
}

queue::event recorder::record(std::size_t branch) {
  const call_order::mark calls = batch_.record(branch);
  queue::event done;
  done.recorder_ = id_;
  done.batch_ = batch_number_;
  done.first_ = calls.first;
  done.count_ = calls.count;
  return done;
}

void recorder::wait(std::size_t branch, const queue::event& done) {
  if (done.recorder_ == 0) return;
  if (done.recorder_ != id_)
    throw std::logic_error("klaunch: a queue cannot wait for one of another replay");
  // An earlier batch is ahead of all of this one.
  if (done.batch_ == batch_number_) batch_.wait(branch, {done.first_, done.count_});
}

void recorder::add_kernel(std::size_t branch, const launch_config& config,
                          const kernel::untyped_handle& kernel, void** arguments,
                          argument_sizes sizes, bool cooperative) {
  batch_.add_kernel(branch, checks_.check_launch(batch_.size(), config, kernel, cooperative),
                    config, cooperative, arguments, sizes);
  watch_stream();
}

void recorder::add_copy(std::size_t branch, void* to, const void* from, std::size_t bytes) {
  if (bytes != 0) batch_.add(branch, checks_.check_copy(to, from, bytes));
  watch_stream();
}

void recorder::add_box_copy(std::size_t branch, const cudaMemcpy3DParms& copy, const char* caller) {
  if (copy.extent.width != 0 && copy.extent.height != 0 && copy.extent.depth != 0)
    batch_.add(branch, checks_.check_box_copy(copy, caller));
  watch_stream();
}

void recorder::add_memset(std::size_t branch, void* to, int byte, std::size_t bytes) {
  if (bytes != 0) batch_.add(branch, checks_.check_memset(to, byte, bytes));
  watch_stream();
}

cudaStream_t recorder::stream_to_capture(bool may_differ) {
  if (!is_legacy(stream_) || !may_differ) return stream_;
  if (!spare_stream_) spare_stream_.emplace(home_);
  driver().stream_copy_attributes(spare_stream_->handle(), stream_);
  return spare_stream_->handle();
}

void recorder::add_foreign(std::size_t branch, const foreign_work& work) {
  stream_check_.finish();
  capture_or_run(branch, work);
  watch_stream();
}

void recorder::capture_or_run(std::size_t branch, const foreign_work& work) {
  const phase_scope capturing(phase_, phase::capturing);
  // Runtime calls and libraries use the current context.
  const stream_scope scope(home_, stream_);
  direct_reason why_at_once = work.may_run_at_once ? sender_.route_call() : nullptr;
  // Captures do not nest, so the caller's takes this work.
  if (why_at_once == nullptr && is_being_captured(stream_))
    why_at_once = &direct_reasons::stream_use;
  if (why_at_once != nullptr) {
    send_early(why_at_once);
    work.enqueue(stream_);
    sender_.count_foreign_launch(why_at_once);
    return;
  }
  cudaStream_t target = stream_to_capture(work.takes_stream);
  const graph& captured =
      captures_.emplace_back(graph::capture(home_, target, [&] { work.enqueue(target); }));
  if (const auto shape = shape_of_captured(captured.handle(), sender_.graphs().attributes()))
    batch_.add(branch, captured_call{&captured, *shape});
}

}  // namespace klaunch::detail
