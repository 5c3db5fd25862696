#include "replay/call_timer.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "create.hpp"
#include "replay/relaxed_capture_mode.hpp"

namespace klaunch::detail {
namespace {

// By then even a step of one call has its graph.
constexpr std::size_t warm_up_steps = 10;
// The two ways take turns, so that drift falls on both alike.
constexpr std::size_t steps_in_a_turn = 4;
constexpr std::size_t trial_steps = 6 * steps_in_a_turn;
constexpr std::size_t shortest_rest = 1024;
constexpr std::size_t longest_rest = 16 * shortest_rest;

bool is_direct(std::size_t step) { return step / steps_in_a_turn % 2 == 0; }

}  // namespace

call_timer::call_timer(context home, CUstream stream)
    : home_(std::move(home)), stream_(stream), steps_before_trial_(warm_up_steps) {}

direct_reason call_timer::route() const noexcept {
  if (marked_ == 0 || marked_ > trial_steps) return verdict_;
  return is_direct(marked_ - 1) ? &direct_reasons::timing : nullptr;
}

void call_timer::end_step(bool is_graph_refused) {
  if (is_graph_refused) {
    settle(&direct_reasons::refused);
  } else if (steps_before_trial_ != 0) {
    --steps_before_trial_;
  } else if (marked_ <= trial_steps) {
    mark_end();
  } else {
    read_trial();
  }
}

void call_timer::mark_end() {
  if (marked_ == ends_.size())
    ends_.push_back(create<CUevent>(home_, driver().event_create, CU_EVENT_DEFAULT));
  loaded_driver().event_record(ends_[marked_].get(), stream_);
  ++marked_;
}

void call_timer::read_trial() {
  const auto& cuda = loaded_driver();
  const relaxed_capture_mode relaxed;
  if (!has_passed(ends_.back().get(), relaxed)) return;

  // Medians, since a program may pause between any two steps.
  const auto median_ms = [&](bool of_direct_steps) {
    std::array<float, trial_steps / 2> times{};
    float* next = times.data();
    for (std::size_t step = 0; step < trial_steps; ++step) {
      if (is_direct(step) == of_direct_steps)
        cuda.event_elapsed_time(next++, ends_[step].get(), ends_[step + 1].get());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2 - 1];
  };
  settle(median_ms(true) < median_ms(false) ? &direct_reasons::slower : nullptr);
}

void call_timer::settle(direct_reason verdict) {
  const std::size_t confirmed = verdict == verdict_ ? 2 * steps_between_trials_ : 0;
  steps_between_trials_ = std::clamp(confirmed, shortest_rest, longest_rest);
  steps_before_trial_ = steps_between_trials_;
  verdict_ = verdict;
  marked_ = 0;
}

}  // namespace klaunch::detail
