#include "held_calls.hpp"

namespace klaunch::detail {

void held_calls::send_all_for(CUstream stream, const held_calls* except) {
  for (held_calls* each = innermost; each != nullptr; each = each->outer_) {
    if (each == except) continue;
    if (each->stream_ == stream || (is_legacy(each->stream_) && is_legacy(stream)))
      each->send_held();
  }
}

void held_calls::start_holding(CUstream stream) noexcept {
  stream_ = stream;
  outer_ = innermost;
  innermost = this;
  is_nested_ = outer_ != nullptr;
  if (is_nested_) outer_->is_nested_ = true;
}

void held_calls::stop_holding() noexcept {
  held_calls** link = &innermost;
  while (*link != nullptr && *link != this) link = &(*link)->outer_;
  if (*link == this) *link = outer_;
}

}  // namespace klaunch::detail
