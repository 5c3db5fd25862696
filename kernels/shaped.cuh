#pragma once

#include <array>
#include <klaunch/klaunch.hpp>
#include <string>
#include <tuple>

#include "kernels/entry.cuh"
#include "kernels/reference.hpp"

namespace launchbench::kernels {

/// `count` in any shape. The grid's last thread adds up the shape that it finds itself in.
class shaped {
 public:
  static constexpr const char* name = "shaped";
  static auto entry();

  static __device__ void body(unsigned thread, unsigned long long* counter) {
    if (thread != gridDim.x * blockDim.x - 1) return;
    unsigned shared_bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
    *counter += gridDim.x + blockDim.x + shared_bytes;
  }

  explicit shaped(const klaunch::device& device, const klaunch::launch_config& shape = {1, 32});

  [[nodiscard]] klaunch::launch_config shape() const { return shape_; }
  auto arguments() { return std::array{std::tuple{counter_.data()}}; }
  void reset(klaunch::stream_ref stream) { counter_.zero(stream); }
  [[nodiscard]] std::string mismatch(klaunch::stream_ref stream, std::size_t launches) const {
    return counter_mismatch(counter_.download(stream).front(),
                            shape_.grid.x + shape_.block.x + shape_.shared_bytes, launches);
  }

 private:
  klaunch::launch_config shape_;
  klaunch::buffer<unsigned long long> counter_;
};

LAUNCHBENCH_ENTRY(shaped, (unsigned long long* counter), (thread_index(), counter))

inline shaped::shaped(const klaunch::device& device, const klaunch::launch_config& shape)
    : shape_(shape), counter_(device, 1) {
  const auto most = static_cast<unsigned>(
      device.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  if (shape.shared_bytes > most) {
    throw klaunch::unsupported_error("this shape needs more than the " + std::to_string(most) +
                                     " bytes of shared memory that this GPU gives a block");
  }
  klaunch::kernel::get(device, entry()).allow_shared_bytes(shape.shared_bytes);
}

}  // namespace launchbench::kernels
