#include "engine/branch_streams.hpp"

#include "create.hpp"

namespace klaunch::detail {

void branch_streams::fork(const call_order& order, CUstream main) {
  const auto& cuda = loaded_driver();
  main_ = main;
  events_taken_ = 0;
  event_after_.clear();
  last_call_in_.fill(call_order::none);
  CUevent start = nullptr;
  for (std::size_t call = 0; call < order.size(); ++call) {
    const call_order::place& place = order[call];
    const std::size_t lane = lane_of(place.branch);
    if (lane != 0 && last_call_in_[lane] == call_order::none) {
      event_after_.resize(order.size());
      while (sides_.size() < lane)
        sides_.push_back(create<CUstream>(home_, cuda.stream_create, CU_STREAM_NON_BLOCKING));
      cuda.stream_copy_attributes(stream(lane), main_);
      if (start == nullptr) cuda.event_record(start = next_event(), main_);
      cuda.stream_wait_event(stream(lane), start, 0);
    }
    last_call_in_[lane] = call;
    for (const std::size_t awaited : order.calls_in(place.waits)) {
      if (event_after_[awaited] == nullptr) event_after_[awaited] = next_event();
    }
  }
}

void branch_streams::wait_for_others(const call_order& order, std::size_t call) const {
  const call_order::place& place = order[call];
  for (const std::size_t awaited : order.calls_in(place.waits))
    loaded_driver().stream_wait_event(stream(lane_of(place.branch)), event_after_[awaited], 0);
}

void branch_streams::signal(const call_order& order, std::size_t call) const {
  loaded_driver().event_record(event_after_[call], stream(lane_of(order[call].branch)));
}

void branch_streams::abandon() noexcept {
  try {
    join_lanes(false);
  } catch (const error& failure) {
    check_cleanup(static_cast<CUresult>(failure.code()), failure.call());
  }
}

void branch_streams::join_lanes(bool is_whole) {
  if (event_after_.empty()) return;
  for (std::size_t lane = 1; lane < lanes; ++lane) {
    const std::size_t last = last_call_in_[lane];
    // Whichever call waits for it is joined in its turn.
    if (last == call_order::none || (is_whole && is_awaited(last))) continue;
    CUevent end = next_event();
    loaded_driver().event_record(end, stream(lane));
    loaded_driver().stream_wait_event(main_, end, 0);
  }
}

CUevent branch_streams::next_event() {
  if (events_taken_ == events_.size())
    events_.push_back(create<CUevent>(home_, driver().event_create, CU_EVENT_DISABLE_TIMING));
  return events_[events_taken_++].get();
}

}  // namespace klaunch::detail
