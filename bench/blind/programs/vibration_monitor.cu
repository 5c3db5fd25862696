// Filters a block of samples from each of four sensors, a stream each, and reads the summed energy.
#define CCCL_DISABLE_NVTX  // CUB would otherwise put ranges of its own into the trace.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <random>
#include <stdexcept>
#include <string>

#include "driver.hpp"

namespace {

using blind::check;

constexpr int sensor_count = 4;
constexpr int samples = 32768;
constexpr int taps = 64;
constexpr int threads = 256;
constexpr int blocks = samples / threads;

__global__ void to_volts(const std::int16_t* raw, float* volts) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  volts[sample] = static_cast<float>(raw[sample]) / 32768;
}

__global__ void band_pass(const float* volts, float* filtered) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (unsigned tap = 0; tap < taps && tap <= sample; ++tap) {
    sum += cospif(static_cast<float>(tap) / 8) * volts[sample - tap];
  }
  filtered[sample] = sum / taps;
}

__global__ void smooth_power(const float* filtered, float* power) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  power[sample] += 0.01F * (filtered[sample] * filtered[sample] - power[sample]);
}

__global__ void add_energy(const float* energies, double* total) {
  for (int index = 0; index < sensor_count; ++index) *total += energies[index];
}

struct sensor {
  blind::owned_stream stream = blind::make_stream();
  blind::owned_event done = blind::make_event();
  blind::pinned_array<std::int16_t> acquired = blind::make_pinned<std::int16_t>(samples);
  blind::device_array<std::int16_t> raw = blind::make_zeros<std::int16_t>(samples);
  blind::device_array<float> volts = blind::make_zeros<float>(samples);
  blind::device_array<float> filtered = blind::make_zeros<float>(samples);
  blind::device_array<float> power = blind::make_zeros<float>(samples);
  blind::device_array<std::byte> scratch;
  std::size_t scratch_bytes = 0;

  void measure(float* energy) {
    check(cudaMemcpyAsync(raw.get(), acquired.get(), samples * sizeof(std::int16_t),
                          cudaMemcpyHostToDevice, stream.get()));
    to_volts<<<blocks, threads, 0, stream.get()>>>(raw.get(), volts.get());
    check(cudaGetLastError());
    band_pass<<<blocks, threads, 0, stream.get()>>>(volts.get(), filtered.get());
    check(cudaGetLastError());
    smooth_power<<<blocks, threads, 0, stream.get()>>>(filtered.get(), power.get());
    check(cudaGetLastError());
    check(cub::DeviceReduce::Sum(scratch.get(), scratch_bytes, power.get(), energy, samples,
                                 stream.get()));
  }
};

class vibration_monitor {
 public:
  static constexpr int round_steps = 500;
  static constexpr int trace_steps = 50;

  explicit vibration_monitor(const std::string& remedy) : waits_(remedy != "fewer_waits") {
    std::mt19937 random{11};
    std::uniform_int_distribution<std::int16_t> level{-20000, 20000};
    for (sensor& each : sensors_) {
      std::generate_n(each.acquired.get(), samples, [&] { return level(random); });
      check(cub::DeviceReduce::Sum(nullptr, each.scratch_bytes, each.power.get(), energies_.get(),
                                   samples));
      each.scratch = blind::make_zeros<std::byte>(each.scratch_bytes);
    }
    if (remedy == "graph") graph_ = blind::capture(stream_.get(), [this] { step(); });
  }

  void run(int steps) {
    for (int t = 0; t < steps; ++t) {
      if (graph_) {
        check(cudaGraphLaunch(graph_.get(), stream_.get()));
      } else {
        step();
      }
      if (waits_) check_reading();
    }
    if (!waits_) check_reading();
  }

  double checksum() const { return *reading_; }

 private:
  void step() {
    check(cudaEventRecord(started_.get(), stream_.get()));
    for (int index = 0; index < sensor_count; ++index) {
      sensor& each = sensors_[index];
      check(cudaStreamWaitEvent(each.stream.get(), started_.get()));
      each.measure(energies_.get() + index);
      check(cudaEventRecord(each.done.get(), each.stream.get()));
      check(cudaStreamWaitEvent(stream_.get(), each.done.get()));
    }
    add_energy<<<1, 1, 0, stream_.get()>>>(energies_.get(), total_.get());
    check(cudaGetLastError());
    check(cudaMemcpyAsync(reading_.get(), total_.get(), sizeof(double), cudaMemcpyDeviceToHost,
                          stream_.get()));
  }

  void check_reading() const {
    check(cudaStreamSynchronize(stream_.get()));
    if (!std::isfinite(*reading_)) throw std::runtime_error("the energy is not finite");
  }

  bool waits_;
  std::array<sensor, sensor_count> sensors_;
  blind::owned_stream stream_ = blind::make_stream();
  blind::owned_event started_ = blind::make_event();
  blind::device_array<float> energies_ = blind::make_zeros<float>(sensor_count);
  blind::device_array<double> total_ = blind::make_zeros<double>(1);
  blind::pinned_array<double> reading_ = blind::make_pinned<double>(1);
  blind::owned_executable graph_;
};

}  // namespace

int main(int argc, char** argv) {
  return blind::drive<vibration_monitor>(argc, argv, {"graph", "fewer_waits"});
}
