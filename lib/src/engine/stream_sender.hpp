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
  struct tally {
    std::size_t chains = 0;
    std::size_t direct_calls = 0;
  };

  stream_sender(const context& home, graph_sender& graphs, unsigned direct_batches);

  /// `may_chain` has an element for each call, or none.
  tally send(const batch& work, CUstream stream, const std::vector<bool>& may_chain);
  void clear() noexcept { chains_.clear(); }

 private:
  void send_call(const batch& work, std::size_t index, bool may_chain);
  void send_run(const batch& work, std::size_t lane);
  bool send_chain(const batch& work, span<const std::size_t> launches, CUstream stream);
  void send_directly(const batch& work, std::size_t index, std::size_t lane);

  graph_sender& graphs_;
  branch_streams streams_;
  graph_cache chains_;
  tally sent_;
  /// By lane: the launches that wait to go as chains.
  std::array<std::vector<std::size_t>, branch_streams::lanes> runs_;
  batch chain_;
  std::vector<bool> every_node_;
  signature outline_;
  std::vector<void*> scratch_;
};

}  // namespace klaunch::detail
