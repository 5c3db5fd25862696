// One call of CUB's radix sort, which is several kernels and fills.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <launchbench/launchbench.hpp>
#include <optional>

int main(int argc, char** argv) {
  constexpr int count = 20'000;
  const auto keys = launchbench::random_values<unsigned>(count);
  const auto sorted = launchbench::filled<unsigned>(count);
  // Not an input, since what CUB leaves in it differs from call to call.
  std::optional<klaunch::buffer<char>> scratch;

  const auto sort = [&](cudaStream_t stream, const unsigned* in, unsigned* out) {
    constexpr int bits = 32;
    std::size_t bytes = scratch ? scratch->size() : 0;
    if (!scratch) {
      klaunch::check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, in, out, count), "SortKeys");
      int ordinal = 0;
      klaunch::check(cudaGetDevice(&ordinal), "cudaGetDevice");
      scratch.emplace(klaunch::device::get(ordinal), bytes);
    }
    return cub::DeviceRadixSort::SortKeys(scratch->data(), bytes, in, out, count, 0, bits, stream);
  };

  launchbench::bench bench;
  bench.callable("cub_sort", sort, keys, sorted).check([&](const launchbench::outputs& seen) {
    auto expected = seen.before(keys);
    std::sort(expected.begin(), expected.end());
    return seen.after(sorted) == expected;
  });
  return bench.run(argc, argv);
}
