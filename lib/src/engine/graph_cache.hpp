#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <vector>

#include "engine/patched_graph.hpp"
#include "engine/signature.hpp"

namespace klaunch::detail {

/// Decides which signatures are worth a graph, and keeps those. A signature earns one by what its
/// batches have lost without it.
class graph_cache {
 public:
  struct entry {
    signature key;
    std::optional<patched_graph> graph;
    std::uint64_t last_used = 0;
    std::uint64_t later_uses = 0;
    /// After the driver's refusals: the batches until it is asked again.
    unsigned pause = 0;
    unsigned refused_patches_in_a_row = 0;
  };

  /// A graph costs as much as `direct_batches` batches that are launched directly.
  graph_cache(std::size_t capacity, unsigned direct_batches)
      : capacity_(capacity), direct_batches_(direct_batches) {}

  /// Null if `key` has not earned an entry. A new one has no graph.
  entry* use(const signature& key, std::size_t calls);
  /// After use() gave null: how that batch's calls were sent instead.
  void count_loss(std::size_t direct_calls, std::size_t shared_calls) noexcept;
  void end_pauses() noexcept;
  void clear() noexcept;

  [[nodiscard]] std::uint64_t evictions() const noexcept { return evictions_; }

 private:
  struct candidate {
    std::uint64_t hash;
    /// From batch `since` on.
    std::size_t loss;
    std::uint64_t since;
  };

  std::size_t candidate_for(std::uint64_t hash);
  void evict() noexcept;

  std::size_t capacity_;
  unsigned direct_batches_;
  /// A graph's price is this many times its cost. It rises while graphs go before they repay it.
  std::size_t caution_ = 1;
  /// What recently evicted graphs were used beyond that, which pays for others.
  std::uint64_t spare_uses_ = 0;
  /// The most recently used comes first.
  std::list<entry> entries_;
  std::vector<candidate> candidates_;
  std::size_t latest_candidate_ = 0;
  std::uint64_t now_ = 0;
  std::uint64_t evictions_ = 0;
};

}  // namespace klaunch::detail
