#include "engine/call_order.hpp"

#include <algorithm>
#include <utility>

namespace klaunch::detail {

call_order::mark call_order::record(std::size_t branch) {
  tip& end = tip_of(branch);
  if (std::exchange(end.has_new_waits, false)) drop_implied_waits(end);
  const std::size_t first = marked_.size();
  marked_.insert(marked_.end(), end.waits.begin(), end.waits.end());
  if (end.last != none) marked_.push_back(end.last);
  return {first, marked_.size() - first};
}

void call_order::wait(std::size_t branch, mark done) {
  tip& end = tip_of(branch);
  std::vector<std::size_t>& waits = end.waits;
  end.has_new_waits = true;
  for (const std::size_t call : calls_in(done)) {
    const auto later = std::lower_bound(waits.begin(), waits.end(), call);
    const bool is_implied =
        places_[call].branch == branch || (later != waits.end() && *later == call);
    if (!is_implied) waits.insert(later, call);
  }
}

void call_order::clear() noexcept {
  places_.clear();
  marked_.clear();
  for (std::size_t branch = 0; branch < branches_; ++branch) {
    tips_[branch].last = none;
    tips_[branch].waits.clear();
  }
  branches_ = 0;
}

void call_order::grow_to(std::size_t branches) {
  if (branches > tips_.size()) tips_.resize(branches);
  branches_ = branches;
}

// Otherwise a branch that only forks and joins would hand on every call that it ever joined.
void call_order::drop_implied_waits(tip& end) {
  std::vector<std::size_t>& waits = end.waits;
  if (waits.size() < 2) return;
  const std::size_t oldest = waits.front();
  is_implied_.assign(waits.back() - oldest + 1, false);
  const auto imply = [&](std::size_t call) {
    if (call != none && call >= oldest) is_implied_[call - oldest] = true;
  };
  auto next_wait = waits.rbegin();
  for (std::size_t call = waits.back(); call > oldest; --call) {
    const bool is_awaited = call == *next_wait;
    if (is_awaited) ++next_wait;
    if (!is_awaited && !is_implied_[call - oldest]) continue;
    imply(places_[call].previous);
    for (const std::size_t earlier : calls_in(places_[call].waits)) imply(earlier);
  }
  const auto is_implied = [&](std::size_t call) { return is_implied_[call - oldest]; };
  waits.erase(std::remove_if(waits.begin(), waits.end(), is_implied), waits.end());
}

call_order::mark call_order::take_waits(tip& end) {
  const mark taken{marked_.size(), end.waits.size()};
  marked_.insert(marked_.end(), end.waits.begin(), end.waits.end());
  end.waits.clear();
  return taken;
}

}  // namespace klaunch::detail
