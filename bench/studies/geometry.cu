// What do a launch's blocks, threads and shared memory cost?
#include "bench/harness/cases/design.hpp"
#include "bench/paths/chevron.cuh"
#include "bench/paths/driver.cuh"
#include "bench/paths/graph.cuh"
#include "bench/studies/three_costs.hpp"
#include "kernels/shaped.cuh"

namespace launchbench::studies {
namespace {

design design_at(const point& at, const kernel_entry& /*standard*/) {
  const auto size = [&](const char* axis) { return static_cast<unsigned>(at.value(axis, 0)); };
  return by_suite<three_costs>(own_kernel<kernels::shaped>(
      path_list<paths::chevron, paths::driver, paths::graph>{},
      klaunch::launch_config(size("blocks"), size("threads"), size("shared"))));
}

}  // namespace

study geometry() {
  std::vector<point> points;
  const auto add = [&](std::size_t blocks, std::size_t threads, std::size_t shared) {
    points.push_back(
        {{{"blocks", blocks}, {"threads", threads}, {"shared", shared}}, seconds(0.012)});
  };
  // One axis at a time, through a grid that more than fills a GPU.
  for (const std::size_t blocks : {1, 16, 128, 1024, 4096, 16'384, 65'536}) add(blocks, 128, 0);
  for (const std::size_t threads : {32, 256, 512, 1024}) add(1024, threads, 0);
  for (const std::size_t kib : {1, 16, 48, 96, 200}) add(1024, 128, kib * 1024);
  return {"geometry",
          {{"blocks", 1, 1U << 20U}, {"threads", 1, 1024}, {"shared", 0, 1U << 20U}},
          points,
          design_at};
}

}  // namespace launchbench::studies
