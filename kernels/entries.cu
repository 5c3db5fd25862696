#define LAUNCHBENCH_DEFINE_ENTRIES
#include "generated/kernels.hpp"
// The kernels that only a study uses.
#include "kernels/shaped.cuh"
#include "kernels/stamp.cuh"
