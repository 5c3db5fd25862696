#include "replay/box.hpp"

#include <string>

#include "klaunch/error.hpp"

namespace klaunch::detail {
namespace {

using std::to_string;

bool fits(std::size_t start, std::size_t length, std::size_t room) {
  return length <= room && start <= room - length;
}

/// a * b + c.
std::size_t offset(std::size_t a, std::size_t b, std::size_t c, const char* caller) {
  std::size_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result))
    fail(CUDA_ERROR_INVALID_VALUE, caller, "the copy reaches past the end of all memory");
  return result;
}

}  // namespace

box_range range_of_box(const cudaPitchedPtr& memory, const cudaPos& start, const cudaExtent& extent,
                       const char* caller) {
  if (!fits(start.x, extent.width, memory.pitch)) {
    fail(CUDA_ERROR_INVALID_VALUE, caller,
         to_string(extent.width) + " bytes from byte " + to_string(start.x) +
             " of a row do not fit a pitch of " + to_string(memory.pitch));
  }
  const bool has_slices = start.z != 0 || extent.depth > 1;
  if (has_slices && !fits(start.y, extent.height, memory.ysize)) {
    fail(CUDA_ERROR_INVALID_VALUE, caller,
         to_string(extent.height) + " rows from row " + to_string(start.y) +
             " do not fit a slice whose ysize is " + to_string(memory.ysize));
  }
  const std::size_t rows = extent.depth > 1 ? memory.ysize : extent.height;
  const std::size_t first_row = offset(start.z, memory.ysize, start.y, caller);
  const std::size_t first_byte = offset(first_row, memory.pitch, start.x, caller);
  const std::size_t later_rows = offset(extent.depth - 1, rows, extent.height - 1, caller);
  const std::size_t bytes = offset(later_rows, memory.pitch, extent.width, caller);
  return {offset(1, reinterpret_cast<CUdeviceptr>(memory.ptr), first_byte, caller), bytes, rows,
          bytes == extent.width * extent.height * extent.depth};
}

}  // namespace klaunch::detail
