#pragma once

#include <cstddef>
#include <klaunch/detail/driver.hpp>
#include <tuple>

namespace testing_support {

/// The calls of a queue, made on a stream.
struct direct_calls {
  operator cudaStream_t() const { return stream; }
  void copy(void* to, const void* from, std::size_t bytes) const {
    klaunch::detail::driver().memcpy_any(reinterpret_cast<CUdeviceptr>(to),
                                         reinterpret_cast<CUdeviceptr>(from), bytes, stream);
  }
  void copy_3d(const cudaMemcpy3DParms& box) const {
    CUDA_MEMCPY3D copy{};
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy.srcDevice = reinterpret_cast<CUdeviceptr>(box.srcPtr.ptr);
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(box.dstPtr.ptr);
    std::tie(copy.srcPitch, copy.srcHeight, copy.srcXInBytes, copy.srcY, copy.srcZ) =
        std::tie(box.srcPtr.pitch, box.srcPtr.ysize, box.srcPos.x, box.srcPos.y, box.srcPos.z);
    std::tie(copy.dstPitch, copy.dstHeight, copy.dstXInBytes, copy.dstY, copy.dstZ) =
        std::tie(box.dstPtr.pitch, box.dstPtr.ysize, box.dstPos.x, box.dstPos.y, box.dstPos.z);
    std::tie(copy.WidthInBytes, copy.Height, copy.Depth) =
        std::tie(box.extent.width, box.extent.height, box.extent.depth);
    klaunch::detail::driver().memcpy_3d(&copy, stream);
  }
  void memset(void* to, int byte, std::size_t bytes) const {
    klaunch::detail::driver().memset_bytes(reinterpret_cast<CUdeviceptr>(to),
                                           static_cast<unsigned char>(byte), bytes, stream);
  }
  template <class Enqueue>
  void capture(const Enqueue& enqueue) const {
    enqueue(stream);
  }
  template <class Enqueue>
  void call(const Enqueue& enqueue) const {
    enqueue(stream);
  }

  cudaStream_t stream;
};

}  // namespace testing_support
