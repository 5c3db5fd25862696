#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/batch.hpp"
#include "klaunch/graph.hpp"

namespace klaunch::detail {

/// A graph with one node for each call of a batch. Its context must be current for every use.
class patched_graph {
 public:
  patched_graph(const context& home, const batch& first);

  /// The calls that a launch would now make.
  [[nodiscard]] const call_list& held() const noexcept { return held_; }
  /// Makes call `index` that of `next`. Throws if the driver refuses.
  void patch(const call_list& next, std::size_t index);
  /// Once every call that differs has been patched.
  void now_holds(const call_list& next) { held_ = next; }
  void launch(cudaStream_t stream) const;

 private:
  struct node {
    CUgraphNode handle;
    /// That of the function that it was last patched to.
    std::shared_ptr<const void> module;
  };

  executable_graph build(const context& home, const batch& first);

  CUcontext home_;
  call_list held_;
  /// Those that the description names.
  module_shares modules_;
  std::vector<void*> scratch_;
  std::vector<node> nodes_;
  /// Patches name its nodes.
  graph description_;
  executable_graph executable_;
};

}  // namespace klaunch::detail
