// Seeded steps with random dependency graphs and random functions, free of races.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace testing_support::graph_script {

inline constexpr unsigned regions = 6;
inline constexpr unsigned most_branches = 40;

enum class action {
  // The order. `other` is the new branch, the joined branch, or the event.
  fork,
  join,
  record,
  wait,
  // The work, on `region`. Copies read the region `other`.
  launch,
  cooperative,
  clustered,
  copy,
  box_copy,
  memset,
  captured,
  called
};

struct operation {
  action what;
  unsigned branch;
  unsigned other;
  unsigned region;
  /// Picks a launch's function, or a box. Another value gives another shape.
  unsigned variant;
  /// What a patch can change.
  std::array<unsigned, 3> values;
};

using step = std::vector<operation>;

/// Some steps recur whole, some with other functions, and some are new.
std::vector<step> draw(unsigned seed, std::size_t steps);

}  // namespace testing_support::graph_script
