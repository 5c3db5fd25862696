// Estimates a portfolio's value at risk: simulates batches of losses, and sorts each bitonically.
#include <cstdint>
#include <string>

#include "driver.hpp"

namespace {

using blind::check;

constexpr int scenarios = 65536;
constexpr int positions = 512;
constexpr int threads = 256;
constexpr int blocks = scenarios / threads;

struct estimate {
  double total;
  std::uint64_t batches;
};

__device__ float uniform(std::uint64_t& state) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (static_cast<float>(state >> 41U) + 0.5F) / (1U << 23U);
}

__device__ float normal(std::uint64_t& state) {
  const float radius = sqrtf(-2 * logf(uniform(state)));
  return radius * cospif(2 * uniform(state));
}

__global__ void simulate_losses(float* losses, const estimate* risk) {
  const unsigned scenario = blockIdx.x * blockDim.x + threadIdx.x;
  std::uint64_t state = (risk->batches * scenarios + scenario + 1) * 0x9E3779B97F4A7C15ULL;
  state ^= state >> 29U;
  const float market = normal(state);
  float loss = 0;
  for (int position = 0; position < positions; ++position) {
    const float volatility = 0.01F + 0.001F * static_cast<float>(position % 20);
    loss += 1 - expf(volatility * (0.6F * market + 0.8F * normal(state)));
  }
  losses[scenario] = loss;
}

__global__ void compare_and_swap(float* losses, unsigned run_length, unsigned distance) {
  const unsigned low = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned high = low ^ distance;
  if (high < low) return;
  const float first = losses[low];
  const float second = losses[high];
  const bool ascending = (low & run_length) == 0;
  if ((first > second) == ascending) {
    losses[low] = second;
    losses[high] = first;
  }
}

__global__ void add_quantile(const float* sorted_losses, estimate* risk) {
  risk->total += sorted_losses[scenarios - scenarios / 100];
  ++risk->batches;
}

class value_at_risk {
 public:
  static constexpr int round_steps = 200;
  static constexpr int trace_steps = 40;

  explicit value_at_risk(const std::string& remedy) {
    if (remedy == "graph") graph_ = blind::capture(stream_.get(), [this] { step(); });
  }

  void run(int steps) {
    for (int t = 0; t < steps; ++t) {
      if (graph_) {
        check(cudaGraphLaunch(graph_.get(), stream_.get()));
      } else {
        step();
      }
    }
  }

  double checksum() const {
    estimate risk{};
    check(cudaMemcpy(&risk, risk_.get(), sizeof(risk), cudaMemcpyDeviceToHost));
    return risk.total;
  }

 private:
  void step() {
    simulate_losses<<<blocks, threads, 0, stream_.get()>>>(losses_.get(), risk_.get());
    check(cudaGetLastError());
    for (unsigned run_length = 2; run_length <= scenarios; run_length *= 2) {
      for (unsigned distance = run_length / 2; distance > 0; distance /= 2) {
        compare_and_swap<<<blocks, threads, 0, stream_.get()>>>(losses_.get(), run_length,
                                                                distance);
        check(cudaGetLastError());
      }
    }
    add_quantile<<<1, 1, 0, stream_.get()>>>(losses_.get(), risk_.get());
    check(cudaGetLastError());
  }

  blind::owned_stream stream_ = blind::make_stream();
  blind::device_array<float> losses_ = blind::make_zeros<float>(scenarios);
  blind::device_array<estimate> risk_ = blind::make_zeros<estimate>(1);
  blind::owned_executable graph_;
};

}  // namespace

int main(int argc, char** argv) { return blind::drive<value_at_risk>(argc, argv, {"graph"}); }
