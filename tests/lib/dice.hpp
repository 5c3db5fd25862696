#pragma once

#include <cstddef>
#include <random>

namespace testing_support {

/// The same numbers for a seed with every standard library, which its distributions do not give.
class dice {
 public:
  explicit dice(unsigned seed) : generator_(seed) {}
  unsigned below(std::size_t limit) { return static_cast<unsigned>(generator_() % limit); }
  unsigned any() { return below(~0U); }

 private:
  std::mt19937 generator_;
};

}  // namespace testing_support
