// Kernels whose results depend on their order, on every argument and on their launch's shape.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <klaunch/versions.hpp>

#if KLAUNCH_COMPILING_FOR_SM_90
#define IN_CLUSTERS_OF_2 __cluster_dims__(2, 1, 1)
#else
#define IN_CLUSTERS_OF_2
#endif

inline constexpr unsigned step_words = 1024;

/// With padding inside, and a size that is no whole number of words.
struct uneven_values {
  char letter;
  unsigned short halves[6];
};

/// Holds the GPU for `delay_ns` first, so that later steps are patched while this one is queued.
__global__ void stir(unsigned* data, unsigned count, unsigned salt, unsigned delay_ns);
__global__ void fold(uneven_values values, unsigned* history, double real, const unsigned* data);
/// Needs a cooperative launch: each thread takes the element of its mirror image.
__global__ void mirror(unsigned* data);

/// Functions that differ in what they compute, and in the stack and shared memory that they need.
/// The last has clusters of 2 of its own, where the GPU has clusters.
using blend = void(unsigned* data, unsigned salt);
std::array<blend*, 7> blends();
