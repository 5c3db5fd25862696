// For experiments that launch `count` themselves, with a counter for each node or stream.
#pragma once

#include <algorithm>
#include <array>
#include <klaunch/detail/driver.hpp>
#include <string>
#include <vector>

#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/system/errors.hpp"
#include "kernels/count.cuh"

namespace launchbench::studies {

class counters {
 public:
  /// What a launch adds, unless it is told otherwise.
  static constexpr unsigned amount = 7;

  counters(const klaunch::context& home, std::size_t count)
      : kernel(klaunch::kernel::get(home, kernels::count::entry())),
        memory_(home, count),
        expected_(count) {}

  [[nodiscard]] std::size_t size() const { return expected_.size(); }
  unsigned long long* at(std::size_t i) { return memory_.data() + i; }

  void reset(const klaunch::stream& stream) {
    memory_.zero(stream);
    stream.synchronize();
    std::fill(expected_.begin(), expected_.end(), 0);
  }
  void expect(std::size_t i, unsigned long long more) { expected_[i] += more; }
  /// Throws validation_error. `launches` is for its text.
  void check(klaunch::stream_ref stream, std::size_t launches) const {
    require_valid(kernels::count::name,
                  kernels::element_mismatch(memory_.download(stream), expected_, launches));
  }

  /// Calls `loop(launch)` once, where `launch(stream, i, amount)` is by chevrons or by the driver.
  template <class Loop>
  void launch_by(const std::string& path, const Loop& loop) {
    if (path == "chevron") {
      loop([&](cudaStream_t stream, std::size_t i, unsigned by) {
        kernels::count::entry()<<<shape.grid, shape.block, 0, stream>>>(at(i), by);
      });
      klaunch::check(cudaGetLastError(), "a chevron launch");
      return;
    }
    const auto& cuda = klaunch::detail::driver();
    loop([&](cudaStream_t stream, std::size_t i, unsigned by) {
      unsigned long long* counter = at(i);
      std::array<void*, 2> pointers{static_cast<void*>(&counter), &by};
      cuda.launch_kernel(kernel.function(), shape.grid.x, 1, 1, shape.block.x, 1, 1, 0, stream,
                         pointers.data(), nullptr);
    });
  }

  const handle_of<kernels::count> kernel;
  const klaunch::launch_config shape = kernels::count::shape();

 private:
  klaunch::buffer<unsigned long long> memory_;
  std::vector<unsigned long long> expected_;
};

}  // namespace launchbench::studies
