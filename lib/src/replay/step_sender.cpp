#include "replay/step_sender.hpp"

#include "replay/stream_check.hpp"

namespace klaunch::detail {
namespace {

// Between direct calls, a shorter graph gains nothing.
constexpr std::size_t shortest_part = 4;

}  // namespace

step_sender::step_sender(const context& home, cudaStream_t stream, const replay_options& options)
    : stream_(stream),
      engine_(home, options.max_shapes, options.direct_steps, counters_),
      timer_(home, stream),
      idleness_(home, stream) {}

direct_reason step_sender::route_call() {
  if (!engine_.keeps_graphs()) return &direct_reasons::no_graphs;
  step_.has_calls = true;
  return timer_.route();
}

void step_sender::send_early(batch& calls, direct_reason why) {
  if (calls.empty()) return;
  const bool is_direct = why == &direct_reasons::stream_use || calls.size() < shortest_part ||
                         is_being_captured(stream_);
  count(is_direct ? engine_.send_directly(calls, stream_) : engine_.send(calls, stream_), why);
}

void step_sender::finish(batch& calls) {
  const bool has_run_calls =
      step_.why_direct != nullptr && step_.why_direct != &direct_reasons::stream_use;
  const bool is_captured = is_being_captured(stream_);
  engine::outcome sent;
  if (is_captured) {
    send_early(calls, &direct_reasons::stream_use);
  } else if (has_run_calls) {
    send_early(calls, step_.why_direct);
  } else if (!calls.empty()) {
    sent = engine_.send(calls, stream_, idleness_.is_gpu_idle());
    count(sent, reason_for(sent));
    const bool may_be_pieces = idleness_.is_gpu_idle() && sent.direct_calls != 0;
    if (sent.is_shared || may_be_pieces) idleness_.end_costly_step();
  }

  if (step_.direct_calls == 0 && step_.graphs == 1) {
    ++counters_.replays;
    counters_.shared_replays += sent.is_shared ? 1 : 0;
  } else {
    counters_.parts += step_.graphs;
  }
  if (step_.direct_calls != 0) {
    ++counters_.direct_steps;
    counters_.direct_launches += step_.direct_calls;
    ++(counters_.direct_because.*step_.why_direct);
  }
  if (!step_.has_calls || is_captured) return;
  timer_.end_step(sent.is_refused);
  if (sent.is_refused) engine_.end_pauses();
}

void step_sender::count(const engine::outcome& sent, direct_reason why) noexcept {
  step_.graphs += sent.graphs;
  step_.direct_calls += sent.direct_calls;
  if (sent.direct_calls != 0 && step_.why_direct == nullptr) step_.why_direct = why;
}

direct_reason step_sender::reason_for(const engine::outcome& sent) const {
  if (!engine_.keeps_graphs()) return &direct_reasons::no_graphs;
  return sent.is_refused ? &direct_reasons::refused : &direct_reasons::new_shape;
}

}  // namespace klaunch::detail
