#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace launchbench::studies {

/// For each node, the earlier ones that it waits for.
using topology = std::vector<std::vector<std::size_t>>;

/// "chain": each after the one before. "fan": all after the first. "fork_join": one node forks
/// into four, which join into the next that forks.
inline topology make_topology(const std::string& name, std::size_t nodes) {
  constexpr std::size_t stage = 5;
  topology after(nodes);
  for (std::size_t i = 1; i < nodes; ++i) {
    if (name == "chain") {
      after[i] = {i - 1};
    } else if (name == "fan") {
      after[i] = {0};
    } else if (i % stage != 0) {
      after[i] = {i - i % stage};
    } else {
      after[i] = {i - 4, i - 3, i - 2, i - 1};
    }
  }
  return after;
}

}  // namespace launchbench::studies
