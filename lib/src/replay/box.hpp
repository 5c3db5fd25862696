#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <cstddef>

namespace klaunch::detail {

/// Where one side of a 2D or 3D copy lies.
struct box_range {
  CUdeviceptr first;
  /// From its first byte to its last, gaps included.
  std::size_t bytes;
  /// In each slice of the memory.
  std::size_t rows;
  bool is_contiguous;
};

/// Throws, in the name of `caller`, if the box does not fit the memory's rows and slices. No side
/// of `extent` may be 0.
box_range range_of_box(const cudaPitchedPtr& memory, const cudaPos& start, const cudaExtent& extent,
                       const char* caller);

}  // namespace klaunch::detail
