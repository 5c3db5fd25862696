#include "klaunch/launch.hpp"

#include <array>

#include "klaunch/detail/driver.hpp"
#include "klaunch/support.hpp"
#include "launch_failure.hpp"
#include "partition.hpp"
#include "stream_scope.hpp"

namespace klaunch {
namespace {

unsigned largest_grid(const launch_config& config, const kernel::untyped_handle& kernel) {
  const auto largest = detail::launch_limits(kernel).largest_grid(config, kernel);
  if (!largest)
    fail(CUDA_ERROR_INVALID_VALUE, "klaunch::max_cooperative_blocks", detail::needs_real_block);
  return *largest;
}

}  // namespace

unsigned max_cooperative_blocks(const kernel::untyped_handle& kernel, dim3 block,
                                unsigned shared_bytes) {
  CUcontext current = nullptr;
  detail::driver().ctx_get_current(&current);
  const auto placed =
      current == nullptr ? kernel : detail::narrowed_to(context::wrap(current), kernel);
  return largest_grid({1, block, shared_bytes}, placed);
}

unsigned max_cooperative_blocks(const stream_ref& stream, const launch_config& config,
                                const kernel::untyped_handle& kernel) {
  if (const context* its = stream.known_home()) detail::require_usable(*its);
  if (config.has_clusters()) require(features::clusters, kernel.home());
  const auto placed = detail::as_launched_into(stream.handle(), kernel);
  return largest_grid(config, placed);
}

namespace detail {
namespace {

template <auto Entry, class... Tail>
void submit(const stream_ref& stream, const launch_config& config,
            const kernel::untyped_handle& kernel, Tail... tail) {
  const driver_table& cuda = driver();
  const stream_scope scope(cuda, kernel.home(), stream);
  const auto& entry = cuda.*Entry;
  const CUresult status =
      entry.status(kernel.function(), config.grid.x, config.grid.y, config.grid.z, config.block.x,
                   config.block.y, config.block.z, config.shared_bytes, stream.handle(), tail...);
  if (status != CUDA_SUCCESS) fail_launch(status, entry.name, config, kernel, stream.handle());
}

void submit_with_attributes(const stream_ref& stream, const launch_config& config,
                            const kernel::untyped_handle& kernel, void** arguments,
                            bool cooperative) {
  const driver_table& cuda = driver();
  const stream_scope scope(cuda, kernel.home(), stream);
  const auto& entry = cuda.launch_kernel_ex;
  if (config.dependent) kernel.require_dependent_launch();
  if (!entry) require(features::clusters, kernel.home());

  std::array<CUlaunchAttribute, 3> attributes{};
  unsigned count = 0;
  const auto add = [&](CUlaunchAttributeID id) -> CUlaunchAttributeValue& {
    attributes[count].id = id;
    return attributes[count++].value;
  };
  if (cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (config.has_clusters()) {
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {config.cluster.x, config.cluster.y,
                                                             config.cluster.z};
  }
  if (config.dependent) {
    add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
        .programmaticStreamSerializationAllowed = 1;
  }
  const CUlaunchConfig whole{
      config.grid.x,  config.grid.y,       config.grid.z,   config.block.x,    config.block.y,
      config.block.z, config.shared_bytes, stream.handle(), attributes.data(), count};
  const CUresult status = entry.status(&whole, kernel.function(), arguments, nullptr);
  if (status != CUDA_SUCCESS) fail_launch(status, entry.name, config, kernel, stream.handle());
}

bool has_attributes(const launch_config& config) {
  return config.dependent || config.has_clusters();
}

}  // namespace

void launch(const stream_ref& stream, const launch_config& config,
            const kernel::untyped_handle& kernel, void** arguments) {
  if (has_attributes(config)) {
    submit_with_attributes(stream, config, kernel, arguments, false);
  } else {
    submit<&driver_table::launch_kernel>(stream, config, kernel, arguments, nullptr);
  }
}

void launch_cooperative(const stream_ref& stream, const launch_config& config,
                        const kernel::untyped_handle& kernel, void** arguments) {
  if (has_attributes(config)) {
    submit_with_attributes(stream, config, kernel, arguments, true);
  } else {
    submit<&driver_table::launch_cooperative_kernel>(stream, config, kernel, arguments);
  }
}

}  // namespace detail
}  // namespace klaunch
