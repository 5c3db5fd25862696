#include "engine/call_order.hpp"

#include <algorithm>

namespace klaunch::detail {

call_order::mark call_order::record(std::size_t branch) {
  const tip& end = tip_of(branch);
  const std::size_t first = marked_.size();
  marked_.insert(marked_.end(), end.waits.begin(), end.waits.end());
  if (end.last != none) marked_.push_back(end.last);
  return {first, marked_.size() - first};
}

void call_order::wait(std::size_t branch, mark done) {
  std::vector<std::size_t>& waits = tip_of(branch).waits;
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

call_order::mark call_order::take_waits(tip& end) {
  const mark taken{marked_.size(), end.waits.size()};
  marked_.insert(marked_.end(), end.waits.begin(), end.waits.end());
  end.waits.clear();
  return taken;
}

}  // namespace klaunch::detail
