#include "engine/graph_cache.hpp"

#include <algorithm>

namespace klaunch::detail {
namespace {

// A graph's fixed cost is that of about four direct launches.
constexpr std::size_t shortest_paying_batch = 4;
// Against a graph of its own, a direct call loses about four times what one in a shared graph does.
constexpr std::size_t direct_loss = 4;
constexpr std::size_t candidates_per_entry = 8;
constexpr std::size_t most_caution = 32;
// In batches. Programs change.
constexpr std::uint64_t half_life_of_caution = 1024;

}  // namespace

graph_cache::entry* graph_cache::use(const signature& key, std::size_t calls) {
  if (++now_ % half_life_of_caution == 0) caution_ -= caution_ / 2;
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const entry& each) { return each.key == key; });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    found->last_used = now_;
    ++found->later_uses;
    return &*found;
  }

  latest_candidate_ = candidate_for(key.hash());
  candidate& seen = candidates_[latest_candidate_];
  const bool is_full = entries_.size() == capacity_;
  // One takes another's place only by recurring while that one lay idle. Otherwise a cycle of one
  // too many would rebuild for ever.
  if (is_full && entries_.back().last_used > seen.since) seen = {seen.hash, 0, now_};
  const std::size_t batches = caution_ * std::max(direct_batches_, is_full ? 1U : 0U);
  if (seen.loss < batches * std::max(calls, shortest_paying_batch) * direct_loss) return nullptr;

  seen = {};
  if (is_full) evict();
  return &entries_.emplace_front(entry{key, std::nullopt, now_});
}

void graph_cache::evict() noexcept {
  const std::uint64_t uses_to_repay = 2 * (std::uint64_t{direct_batches_} + 1);
  spare_uses_ = std::min(spare_uses_ + entries_.back().later_uses, capacity_ * uses_to_repay);
  if (spare_uses_ < uses_to_repay) caution_ = std::min(2 * caution_, most_caution);
  spare_uses_ -= std::min(spare_uses_, uses_to_repay);
  entries_.pop_back();
  ++evictions_;
}

void graph_cache::count_loss(std::size_t direct_calls, std::size_t shared_calls) noexcept {
  candidates_[latest_candidate_].loss += direct_loss * direct_calls + shared_calls;
}

std::size_t graph_cache::candidate_for(std::uint64_t hash) {
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (candidates_[i].hash == hash) return i;
  }
  // At random: if the oldest made room, none of a long cycle would last until its next turn.
  std::size_t place = candidates_.size();
  if (place / candidates_per_entry < capacity_) {
    candidates_.emplace_back();
  } else {
    place = extend_hash(hash, now_) % place;
  }
  candidates_[place] = {hash, 0, now_};
  return place;
}

void graph_cache::end_pauses() noexcept {
  for (entry& each : entries_) each.pause = 0;
}

void graph_cache::clear() noexcept {
  caution_ = 1;
  spare_uses_ = 0;
  entries_.clear();
  candidates_.clear();
}

}  // namespace klaunch::detail
