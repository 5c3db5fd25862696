#include "engine/engine.hpp"

#include "engine/ranges.hpp"

namespace klaunch::detail {
namespace {

constexpr std::size_t most_outlines = 4;

}  // namespace

engine::engine(const context& home, std::size_t max_shapes, unsigned direct_steps,
               replay_counters& counters)
    : home_(home),
      keeps_graphs_(max_shapes != 0),
      counters_(counters),
      streams_(home_, graphs_, direct_steps),
      by_shape_(max_shapes, direct_steps),
      by_outline_(most_outlines, direct_steps),
      batches_before_chains_(direct_steps) {}

engine::outcome engine::send(batch& work, CUstream stream, bool is_gpu_idle) {
  if (!keeps_graphs_) return send_directly(work, stream);
  work.take_attributes_of(stream, attributes_);
  graph_cache::entry* own = by_shape_.use(work.shape(), work.size());
  counters_.evictions = by_shape_.evictions();
  if (own == nullptr) {
    const outcome sent = is_gpu_idle && has_pieces(work) ? send_in_chains(work, stream, true)
                                                         : send_unfamiliar(work, stream);
    by_shape_.count_loss(sent.direct_calls, work.size() - sent.direct_calls);
    return sent;
  }
  if (graphs_.send(*own, work, stream, false)) return {1};
  outcome sent = send_in_chains(work, stream, false);
  sent.is_refused = true;
  return sent;
}

engine::outcome engine::send_unfamiliar(const batch& work, CUstream stream) {
  find_swappable(work);
  work.write_outline(is_swappable_, outline_);
  graph_cache::entry* shared = by_outline_.use(outline_, work.size());
  if (shared != nullptr && graphs_.send(*shared, work, stream, true)) return {1, 0, true};
  outcome sent = send_in_chains(work, stream, false);
  sent.is_refused = shared != nullptr;
  if (shared == nullptr) by_outline_.count_loss(sent.direct_calls, work.size() - sent.direct_calls);
  return sent;
}

engine::outcome engine::send_in_chains(const batch& work, CUstream stream, bool is_gpu_idle) {
  if (batches_before_chains_ != 0) {
    --batches_before_chains_;
    return send_directly(work, stream);
  }
  // A refusal may just have ruled a function out.
  find_swappable(work);
  const nvtx::range range(ranges().direct);
  const stream_sender::tally sent = streams_.send(work, stream, is_swappable_, is_gpu_idle);
  return {sent.chains, sent.direct_calls, sent.chains != 0};
}

engine::outcome engine::send_directly(const batch& work, CUstream stream) {
  const nvtx::range range(ranges().direct);
  return {0, streams_.send(work, stream, {}, false).direct_calls};
}

// Short runs would go call by call, and captured work would be instantiated.
bool engine::has_pieces(const batch& work) {
  find_swappable(work);
  std::size_t breaks = 0;
  for (std::size_t i = 0; i < work.size(); ++i) {
    if (std::holds_alternative<captured_call>(work.calls()[i])) return false;
    const call_order::place& place = work.order()[i];
    const bool starts_run = place.previous == call_order::none || place.waits.count != 0;
    breaks += starts_run || !is_swappable_[i] ? 1 : 0;
  }
  return work.size() >= (breaks + 1) * stream_sender::shortest_chain;
}

void engine::find_swappable(const batch& work) {
  is_swappable_.resize(work.size());
  for (std::size_t i = 0; i < work.size(); ++i) {
    const kernel_call* launch = work.calls().kernel_at(i);
    is_swappable_[i] = launch != nullptr && swaps_.allow(*launch);
  }
}

void engine::end_pauses() noexcept {
  by_shape_.end_pauses();
  by_outline_.end_pauses();
}

void engine::clear() noexcept {
  by_shape_.clear();
  by_outline_.clear();
  streams_.clear();
  swaps_.forget();
}

}  // namespace klaunch::detail
