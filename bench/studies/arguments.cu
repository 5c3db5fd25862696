// What do a kernel's arguments cost, by their size?
#include <map>

#include "bench/harness/cases/design.hpp"
#include "bench/paths/chevron.cuh"
#include "bench/paths/driver.cuh"
#include "bench/paths/graph.cuh"
#include "bench/studies/three_costs.hpp"
#include "kernels/empty.cuh"
#include "kernels/payload.cuh"

namespace launchbench::studies {
namespace {

using compared = path_list<paths::chevron, paths::driver, paths::kernel_get, paths::graph>;

template <std::size_t Bytes>
kernel_entry payload_of() {
  if constexpr (Bytes <= kernels::small_argument_bytes) {
    return own_kernel<kernels::payload<Bytes>>(compared{});
  } else {
#if KLAUNCH_COMPILING_LARGE_ARGUMENTS
    kernel_entry entry = own_kernel<kernels::payload<Bytes>>(compared{});
#else
    // Only for its names: the requirement below is never met.
    kernel_entry entry = payload_of<kernels::small_argument_bytes>();
#endif
    entry.make = [make = entry.make](const klaunch::device& device) {
      klaunch::require(klaunch::features::large_arguments, device);
      return make(device);
    };
    return entry;
  }
}

kernel_entry no_payload() {
  kernel_entry entry = own_kernel<kernels::empty>(compared{});
  entry.name = "payload";
  return entry;
}

// A kernel's parameters are fixed when it is compiled.
const std::map<std::size_t, kernel_entry (*)()>& kernels_by_bytes() {
  static const std::map<std::size_t, kernel_entry (*)()> compiled{{0, no_payload},
                                                                  {16, payload_of<16>},
                                                                  {64, payload_of<64>},
                                                                  {256, payload_of<256>},
                                                                  {1024, payload_of<1024>},
                                                                  {2048, payload_of<2048>},
                                                                  {4096, payload_of<4096>},
                                                                  {8192, payload_of<8192>},
                                                                  {16'384, payload_of<16'384>},
                                                                  {32'764, payload_of<32'764>}};
  return compiled;
}

design design_at(const point& at, const kernel_entry& /*standard*/) {
  return by_suite<three_costs>(kernels_by_bytes().at(at.value("bytes", 0))());
}

}  // namespace

study arguments() {
  axis bytes = axis::one_of("bytes", {});
  std::vector<point> points;
  for (const auto& compiled : kernels_by_bytes()) {
    bytes.listed.push_back(std::to_string(compiled.first));
    points.push_back({{{"bytes", compiled.first}}, seconds(0.012)});
  }
  return {"arguments", {bytes}, points, design_at};
}

}  // namespace launchbench::studies
