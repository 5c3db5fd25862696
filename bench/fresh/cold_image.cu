// What a fresh process loads: `count`, among kernels that it never launches, as in any library.
// Lazy loading saves only the work for those.
#define LAUNCHBENCH_DEFINE_ENTRIES
#include <utility>

#include "kernels/count.cuh"

namespace launchbench::kernels {

template <int Variant>
__global__ void unused(float* values) {
  float value = values[thread_index()];
#pragma unroll
  for (int term = 1; term <= 64; ++term) value = value * value + static_cast<float>(Variant * term);
  values[thread_index()] = value;
}

template <int... Variants>
constexpr auto unused_entries(std::integer_sequence<int, Variants...> /*each*/) {
  return std::array{&unused<Variants + 1>...};
}

// Taking their addresses is what compiles them.
auto all_unused_entries() { return unused_entries(std::make_integer_sequence<int, 63>()); }

}  // namespace launchbench::kernels
