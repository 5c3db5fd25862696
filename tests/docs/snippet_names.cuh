// What the manual's C++ blocks take as given. They are compiled, and never linked.
#pragma once

#include <cub/cub.cuh>
#include <klaunch/klaunch.hpp>
#include <launchbench/launchbench.hpp>
#include <vector>

template <class Real>
__global__ void axpy_kernel(Real /*a*/, const Real* /*x*/, Real* /*y*/, int /*n*/) {}
__global__ void saxpy(float a, const float* x, float* y, int n);
__global__ void embed(const float* table, const int* token, const float* position, float* x);
void launch_saxpy(cudaStream_t stream, float a, const float* x, float* y, int n);
void enqueue_a_step(cudaStream_t stream);
float dt(int step);

struct layer_of_work {
  klaunch::launch_config shape;
  float* x;
  float* y;
  int n;
};

constexpr int n = 1024, count = 1024, steps = 10;
constexpr unsigned blocks = 4, width = 64;
extern klaunch::device device;
extern klaunch::stream stream;
extern klaunch::queue& queue;
extern std::vector<layer_of_work> layers;
extern decltype(klaunch::kernel::get(device, axpy_kernel<float>)) axpy;
extern decltype(klaunch::kernel::get(device, std::declval<void (*)(int*, int)>())) kernel, setter;
extern decltype(klaunch::kernel::get(device, std::declval<void (*)(int*)>())) doubler;
extern klaunch::buffer<int> values, cells;
extern std::vector<int> on_gpu, on_cpu;
extern float *x, *in, *out, *embeddings, *positions;
extern int* tokens;
extern void* scratch;
extern std::size_t bytes;
extern launchbench::bench bench;
extern decltype(launchbench::filled<unsigned>(1)) keys, sorted;
