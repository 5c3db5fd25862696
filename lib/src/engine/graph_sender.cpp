#include "engine/graph_sender.hpp"

#include <optional>

#include "engine/ranges.hpp"
#include "klaunch/error.hpp"

namespace klaunch::detail {
namespace {

// A refusal may pass, as a lack of memory does; asking this rarely costs under 1%.
constexpr unsigned batches_after_refusal = 256;
// A rebuild in every batch costs more than direct launches.
constexpr unsigned most_rebuilds_in_a_row = 4;

bool is_lasting(const error& refusal) {
  const auto code = static_cast<CUresult>(refusal.code());
  return code == CUDA_ERROR_INVALID_VALUE || code == CUDA_ERROR_NOT_SUPPORTED;
}

}  // namespace

bool graph_sender::send(graph_cache::entry& cached, const batch& work, CUstream stream,
                        bool is_shared) {
  if (cached.pause != 0) {
    --cached.pause;
  } else if (cached.graph) {
    try {
      recover(cached, work, patch(*cached.graph, work.calls()));
    } catch (...) {
      // Some of its nodes are no longer what it says that it holds.
      cached.graph.reset();
      throw;
    }
  } else {
    build(cached, work, ranges().build, is_shared ? counters_.shared_builds : counters_.builds);
  }
  if (!cached.graph) return false;
  const nvtx::range range(ranges().replay);
  cached.graph->launch(stream);
  return true;
}

void graph_sender::recover(graph_cache::entry& cached, const batch& work, patch_result result) {
  if (result == patch_result::done) {
    cached.refused_patches_in_a_row = 0;
    return;
  }
  cached.graph.reset();
  // That function now stays out of shared graphs, so the next batch can have a new one.
  if (result == patch_result::function_refused) return;
  if (++cached.refused_patches_in_a_row <= most_rebuilds_in_a_row) {
    build(cached, work, ranges().rebuild, counters_.rebuilds);
  } else {
    cached.pause = batches_after_refusal;
  }
}

graph_sender::patch_result graph_sender::patch(patched_graph& graph, const call_list& next) {
  std::optional<nvtx::range> patching;
  for (std::size_t i = 0; i < next.size(); ++i) {
    if (next.has_values_of(graph.held(), i)) continue;
    if (!patching) patching.emplace(ranges().patch);
    try {
      graph.patch(next, i);
    } catch (const error& refusal) {
      last_refusal_ = refusal.what();
      const kernel_call* launch = next.kernel_at(i);
      if (launch == nullptr || launch->function == graph.held().kernel_at(i)->function ||
          !is_lasting(refusal)) {
        return patch_result::refused;
      }
      swaps_.forbid(launch->function);
      return patch_result::function_refused;
    }
    ++counters_.patches;
  }
  if (patching) graph.now_holds(next);
  return patch_result::done;
}

// A refusal is no error: the direct launches that follow either work, or say what is wrong.
void graph_sender::build(graph_cache::entry& cached, const batch& work, const nvtx::label& name,
                         std::uint64_t& counter) {
  const nvtx::range range(name);
  try {
    cached.graph.emplace(home_, work);
    ++counter;
  } catch (const error& refusal) {
    last_refusal_ = refusal.what();
    cached.pause = batches_after_refusal;
  }
}

}  // namespace klaunch::detail
