// How long must a kernel be for its launch not to matter?
#include <algorithm>

#include "bench/harness/cases/design.hpp"
#include "bench/paths/chevron.cuh"
#include "bench/paths/driver.cuh"
#include "bench/paths/fused.cuh"
#include "bench/paths/graph.cuh"
#include "bench/paths/graph_pdl.cuh"
#include "kernels/spin.cuh"

namespace launchbench::studies {
namespace {

/// `throughput`, with fewer kernels the longer they are.
class long_run final : public suite {
 public:
  long_run(const launch_site& /*site*/, const point& at)
      : bursts_(std::clamp<std::size_t>(run_ns / burst_kernels / (at.value("ns", 0) + 1), 1, 12)) {}

  sample measure(counted_launcher& launches) override {
    return launches.time_to_completion(bursts_ * burst_kernels);
  }

 private:
  // Long enough that the one wait at the end adds under 1%.
  static constexpr std::size_t run_ns = 5'000'000;

  std::size_t bursts_;
};

design design_at(const point& at, const kernel_entry& /*standard*/) {
  using namespace paths;
  return by_suite<long_run>(
      own_kernel<kernels::spin>(path_list<chevron, driver, pdl, graph, graph_pdl, fused>{},
                                static_cast<unsigned>(at.value("ns", 0))));
}

}  // namespace

study duration() {
  std::vector<point> points;
  for (const std::size_t ns : {0, 500, 1000, 2000, 3000, 5000, 10'000, 20'000, 50'000, 100'000}) {
    points.push_back({{{"ns", ns}}, seconds(0.008)});
  }
  return {"duration", {{"ns", 0, 1'000'000}}, points, design_at};
}

}  // namespace launchbench::studies
