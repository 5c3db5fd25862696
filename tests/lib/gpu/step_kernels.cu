#include "tests/lib/gpu/step_kernels.hpp"

#include <cooperative_groups.h>

#include <klaunch/device_code.cuh>

namespace {

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned thread_count() { return gridDim.x * blockDim.x; }

__device__ unsigned shape_mark() {
  unsigned mark = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(mark));
#if KLAUNCH_COMPILING_FOR_SM_90
  mark += 100'000 * cooperative_groups::this_cluster().num_blocks();
#endif
  return mark + 1009 * gridDim.x + 7 * blockDim.x;
}

template <unsigned Kind>
__global__ void blend_through_memory(unsigned* data, unsigned salt) {
  constexpr unsigned stack_words = 1 + Kind % 3 * 200;
  constexpr unsigned shared_words = 128 + Kind % 2 * 8000;
  volatile unsigned stack[stack_words];
  __shared__ volatile unsigned shared[shared_words];
  stack[salt % stack_words] = salt;
  shared[shared_words - 1 - threadIdx.x] = stack[salt % stack_words] + Kind;
  for (unsigned i = thread_index(); i < step_words; i += thread_count())
    data[i] = data[i] * 35 + shared[shared_words - 1 - threadIdx.x] + shape_mark();
}

__global__ void IN_CLUSTERS_OF_2 blend_in_pairs(unsigned* data, unsigned salt) {
  for (unsigned i = thread_index(); i < step_words; i += thread_count())
    data[i] = data[i] * 37 + salt + shape_mark();
}

}  // namespace

std::array<blend*, 7> blends() {
  return {blend_through_memory<0>, blend_through_memory<1>, blend_through_memory<2>,
          blend_through_memory<3>, blend_through_memory<4>, blend_through_memory<5>,
          blend_in_pairs};
}

__global__ void stir(unsigned* data, unsigned count, unsigned salt, unsigned delay_ns) {
  klaunch::wait_for_predecessor();
  klaunch::trigger_successor();
  const auto start = klaunch::global_timer_ns();
  while (klaunch::global_timer_ns() - start < delay_ns) {
  }
  for (unsigned i = thread_index(); i < count; i += thread_count())
    data[i] = data[i] * 31 + salt + shape_mark() + i;
}

__global__ void fold(uneven_values values, unsigned* history, double real, const unsigned* data) {
  for (unsigned i = thread_index(); i < step_words; i += thread_count()) {
    history[i] = history[i] * 33 + data[i] + static_cast<unsigned char>(values.letter) +
                 values.halves[i % 6] + static_cast<unsigned>(real);
  }
}

__global__ void mirror(unsigned* data) {
  const unsigned value = data[thread_count() - 1 - thread_index()];
  cooperative_groups::this_grid().sync();
  data[thread_index()] = value;
}
