// Kernels as a user might write them, sound and not. It is both included and given to --kernel.
#include <cooperative_groups.h>

__device__ inline unsigned long long now_ns() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

namespace maths {

template <class T>
__global__ void add_scaled(T a, const T* x, T* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
template __global__ void add_scaled<float>(float, const float*, float*, unsigned);
template __global__ void add_scaled<double>(double, const double*, double*, unsigned);

}  // namespace maths

__global__ void unsteady(float* y) { *y = 1 + static_cast<float>(now_ns() % 99'991) * 1e-7F; }

__global__ void faulting(int* nowhere) { *nowhere = 1; }

extern "C" __global__ void lasting(int* count, unsigned milliseconds) {
  for (const auto start = now_ns(); now_ns() - start < milliseconds * 1'000'000ULL;) {
  }
  ++*count;
}

__global__ void whole_grid(int* count) {
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0 && threadIdx.x == 0) ++*count;
}
