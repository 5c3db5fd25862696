#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/branch_streams.hpp"
#include "engine/graph_cache.hpp"
#include "engine/graph_sender.hpp"

namespace klaunch::detail {

/// Sends a batch on streams and events. Runs of launches can go as chains: short graphs whose nodes
/// take any function.
class stream_sender {
 public:
  /// Their lengths are the powers of two between these, so that five serve runs of any length.
  static constexpr std::size_t shortest_chain = 4;
  static constexpr std::size_t longest_chain = 64;

  struct tally {
    std::size_t chains = 0;
    std::size_t direct_calls = 0;
  };

  stream_sender(const context& home, graph_sender& graphs, unsigned direct_batches);

  /// `may_chain` has an element for each call, or none. An idle GPU gets short chains first.
  tally send(const batch& work, CUstream stream, const std::vector<bool>& may_chain,
             bool is_gpu_idle);
  void clear() noexcept { chains_.clear(); }

 private:
  void send_call(const batch& work, std::size_t index, bool may_chain);
  void send_run(const batch& work, std::size_t lane);
  bool send_chain(const batch& work, span<const std::size_t> launches, std::size_t lane);
  void send_directly(const batch& work, std::size_t index, std::size_t lane);

  graph_sender& graphs_;
  branch_streams streams_;
  graph_cache chains_;
  tally sent_;
  /// By lane: the launches that wait to go as chains.
  std::array<std::vector<std::size_t>, branch_streams::lanes> runs_;
  /// By lane: the length at which its run is sent. It doubles up to longest_run_.
  std::array<std::size_t, branch_streams::lanes> full_run_{};
  /// By lane: the sum of the lengths that had no chain in this batch.
  std::array<std::size_t, branch_streams::lanes> lacking_{};
  std::size_t longest_run_ = longest_chain;
  batch chain_;
  std::vector<bool> every_node_;
  signature outline_;
  std::vector<void*> scratch_;
};

}  // namespace klaunch::detail
