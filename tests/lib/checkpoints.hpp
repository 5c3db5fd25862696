#pragma once

#include <algorithm>
#include <vector>

#include "tests/support/helpers.hpp"

namespace testing_support {

/// The memory after equal shares of a script.
using checkpoint_list = std::vector<std::vector<unsigned>>;

inline void expect_same_checkpoints(const checkpoint_list& found, const checkpoint_list& expected,
                                    std::size_t steps, unsigned seed) {
  const auto agreed =
      std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
  EXPECT_EQ(static_cast<std::size_t>(agreed) * steps / expected.size(), steps)
      << "the steps that matched, with seed " << seed;
  EXPECT_NE(expected.front(), expected.back());
}

}  // namespace testing_support
