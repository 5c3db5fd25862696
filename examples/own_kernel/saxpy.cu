#include <launchbench/launchbench.hpp>

__global__ void saxpy(float a, const float* x, float* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

// A wrapper of the kind that many projects have.
cudaError_t launch_saxpy(cudaStream_t stream, float a, const float* x, float* y, unsigned n) {
  int least_blocks = 0;
  int threads = 0;
  const cudaError_t status = cudaOccupancyMaxPotentialBlockSize(&least_blocks, &threads, saxpy);
  if (status != cudaSuccess) return status;
  if (threads == 0) return cudaErrorInvalidConfiguration;
  saxpy<<<(n + threads - 1) / threads, threads, 0, stream>>>(a, x, y, n);
  return cudaGetLastError();
}

int main(int argc, char** argv) {
  const auto x = launchbench::filled<float>(4096, 3);
  const auto y = launchbench::filled<float>(4096, 1);
  launchbench::bench bench;
  bench.kernel("saxpy", saxpy, {4, 1024}, 2, x, y, 4096)
      .check([&](const launchbench::outputs& seen) { return seen.after(y).back() == 7; })
      .also("wrapper", launch_saxpy);
  return bench.run(argc, argv);
}
