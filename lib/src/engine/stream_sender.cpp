#include "engine/stream_sender.hpp"

#include <algorithm>

#include "engine/direct.hpp"

namespace klaunch::detail {
namespace {

// Patching is about as slow as running, so the GPU would run dry before each longer one.
constexpr std::size_t longest_chain_for_idle_gpu = 16;
// Five lengths in each lane, for two settings of the stream's attributes.
constexpr std::size_t most_chains = 10 * branch_streams::lanes;

}  // namespace

stream_sender::stream_sender(const context& home, graph_sender& graphs, unsigned direct_batches)
    : graphs_(graphs), streams_(home), chains_(most_chains, direct_batches) {}

stream_sender::tally stream_sender::send(const batch& work, CUstream stream,
                                         const std::vector<bool>& may_chain, bool is_gpu_idle) {
  sent_ = {};
  const bool has_runs = !may_chain.empty();
  if (has_runs) {
    full_run_.fill(is_gpu_idle ? shortest_chain : longest_chain);
    lacking_.fill(0);
  }
  longest_run_ = is_gpu_idle ? longest_chain_for_idle_gpu : longest_chain;
  streams_.fork(work.order(), stream);
  try {
    for (std::size_t i = 0; i < work.size(); ++i) send_call(work, i, has_runs && may_chain[i]);
    for (std::size_t lane = 0; has_runs && lane < runs_.size(); ++lane) send_run(work, lane);
  } catch (...) {
    for (auto& run : runs_) run.clear();
    streams_.abandon();
    throw;
  }
  streams_.join();
  return sent_;
}

void stream_sender::send_call(const batch& work, std::size_t index, bool may_chain) {
  const call_order& order = work.order();
  const std::size_t lane = branch_streams::lane_of(order[index].branch);
  if (order[index].waits.count != 0) {
    send_run(work, lane);
    streams_.wait_for_others(order, index);
  }
  if (may_chain) {
    runs_[lane].push_back(index);
    if (runs_[lane].size() == full_run_[lane]) {
      send_run(work, lane);
      full_run_[lane] = std::min(2 * full_run_[lane], longest_run_);
    }
  } else {
    send_run(work, lane);
    send_directly(work, index, lane);
  }
  if (streams_.is_awaited(index)) {
    send_run(work, lane);
    streams_.signal(order, index);
  }
}

void stream_sender::send_run(const batch& work, std::size_t lane) {
  std::vector<std::size_t>& run = runs_[lane];
  if (run.empty()) return;
  std::size_t sent = 0;
  for (std::size_t length = longest_chain; length >= shortest_chain; length /= 2) {
    if (run.size() - sent < length) continue;
    if (!send_chain(work, {run.data() + sent, length}, lane)) {
      for (std::size_t i = 0; i < length; ++i) send_directly(work, run[sent + i], lane);
    }
    sent += length;
  }
  for (; sent < run.size(); ++sent) send_directly(work, run[sent], lane);
  run.clear();
}

bool stream_sender::send_chain(const batch& work, span<const std::size_t> launches,
                               std::size_t lane) {
  // A chain is earned over several batches, or attributes that never recur would get one each.
  if ((lacking_[lane] & launches.size()) != 0) return false;
  chain_.assign_chain(work, launches);
  every_node_.resize(longest_chain, true);
  chain_.write_outline(every_node_, outline_);
  // Launches of one graph run one after another, whatever their streams.
  outline_.add(lane);
  graph_cache::entry* cached = chains_.use(outline_, launches.size());
  if (cached == nullptr) {
    chains_.count_loss(launches.size(), 0);
    lacking_[lane] += launches.size();
    return false;
  }
  const bool is_sent = graphs_.send(*cached, chain_, streams_.stream(lane), true);
  sent_.chains += is_sent ? 1 : 0;
  return is_sent;
}

void stream_sender::send_directly(const batch& work, std::size_t index, std::size_t lane) {
  launch_directly(work.calls(), index, streams_.stream(lane), scratch_);
  ++sent_.direct_calls;
}

}  // namespace klaunch::detail
