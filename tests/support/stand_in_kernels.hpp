// The stand-in's modules and launches, named as in the driver table.
#pragma once

#include "tests/support/stand_in_calls.hpp"

namespace testing_support::entry_points {

inline simulated_kernel& kernel_of(CUfunction function) {
  return *reinterpret_cast<simulated_kernel*>(function);
}

inline CUresult module_load_data(CUmodule* module, const void*, unsigned, CUjit_option*, void**) {
  return create(module);
}
constexpr auto module_unload = release;
inline CUresult module_get_function(CUfunction* function, CUmodule, const char* name) {
  const auto found = active->kernel_names.find(name);
  if (found == active->kernel_names.end()) return CUDA_ERROR_NOT_FOUND;
  return give(function, reinterpret_cast<CUfunction>(found->second));
}
inline CUresult func_get_attribute(int* value, CUfunction_attribute which, CUfunction) {
  return give(value, active->function_attributes[which]);
}
inline CUresult func_set_attribute(CUfunction, CUfunction_attribute which, int value) {
  return give(&active->function_attributes[which], value);
}
inline CUresult func_get_name(const char** name, CUfunction function) {
  return give(name, kernel_of(function).name.c_str());
}
inline CUresult func_get_param_info(CUfunction function, std::size_t index, std::size_t*,
                                    std::size_t* size) {
  const auto& sizes = kernel_of(function).parameter_sizes;
  return index < sizes.size() ? give(size, sizes[index]) : CUDA_ERROR_INVALID_VALUE;
}
inline CUresult module_get_function_count(unsigned* count, CUmodule) {
  return give(count, static_cast<unsigned>(active->kernel_names.size()));
}
inline CUresult module_enumerate_functions(CUfunction* functions, unsigned, CUmodule) {
  for (const auto& named : active->kernel_names)
    *functions++ = reinterpret_cast<CUfunction>(named.second);
  return CUDA_SUCCESS;
}
inline CUresult max_active_blocks(int* blocks, CUfunction, int threads, std::size_t) {
  return give(blocks, 2048 / threads);
}

/// A launch as a graph holds it. Its effect finds its shape in last_launch, as a direct one's does.
inline simulated_node kept_launch(CUfunction function, const recorded_launch& shape,
                                  void** arguments) {
  return {[shape, effect = kernel_of(function).bind(arguments)] {
            active->last_launch = shape;
            effect();
          },
          CU_GRAPH_NODE_TYPE_KERNEL, function, shape.cluster};
}

inline std::shared_ptr<kept_arguments> keep_arguments(CUfunction function,
                                                      const recorded_launch& shape,
                                                      void** arguments) {
  auto kept = std::make_shared<kept_arguments>(kept_arguments{shape, {}, {}});
  for (const std::size_t size : kernel_of(function).parameter_sizes) {
    const auto* first = static_cast<const char*>(*arguments++);
    kept->pointers.push_back(kept->values.emplace_back(first, first + size).data());
  }
  return kept;
}

inline CUresult launch_shaped(CUfunction function, const recorded_launch& shape, void** arguments) {
  active->last_launch = shape;
  if (auto* capture = capture_of(shape.stream)) {
    capture->push_back(kept_launch(function, shape, arguments));
    capture->back().arguments = keep_arguments(function, shape, arguments);
  } else if (active->holds_work) {
    hold(shape.stream, kept_launch(function, shape, arguments));
  } else {
    kernel_of(function).run(arguments);
  }
  return CUDA_SUCCESS;
}

inline CUresult launch_kernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, CUstream stream, void** arguments,
                              void** /*extra*/ = nullptr) {
  return launch_shaped(
      function,
      {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, current()},
      arguments);
}
constexpr auto launch_cooperative_kernel = [](auto... all) { return launch_kernel(all...); };

inline CUresult launch_kernel_ex(const CUlaunchConfig* config, CUfunction function,
                                 void** arguments, void**) {
  recorded_launch shape{{config->gridDimX, config->gridDimY, config->gridDimZ},
                        {config->blockDimX, config->blockDimY, config->blockDimZ},
                        config->sharedMemBytes,
                        config->hStream,
                        current()};
  active->last_attributes.clear();
  for (unsigned i = 0; i < config->numAttrs; ++i) {
    const auto& attribute = config->attrs[i];
    active->last_attributes.push_back(attribute.id);
    if (attribute.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    const auto& sides = attribute.value.clusterDim;
    shape.cluster = {sides.x, sides.y, sides.z};
  }
  return launch_shaped(function, shape, arguments);
}

}  // namespace testing_support::entry_points
