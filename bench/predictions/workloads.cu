// Steps to hold `launchbench trace`'s predictions against. It prints each one's time, launched
// eagerly and as a graph. With an argument it only runs them eagerly, in NVTX ranges, to be traced.
#include <algorithm>
#include <functional>
#include <iostream>
#include <klaunch/klaunch.hpp>
#include <nlohmann/json.hpp>
#include <vector>

#include "bench/harness/system/clock.hpp"
#include "examples/example.hpp"

namespace {

constexpr unsigned block = 256;

__global__ void smooth(const float* from, float* to, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = 0.25F * (from[(i + size - 1) % size] + 2 * from[i] + from[(i + 1) % size]) + 1e-3F;
}

__global__ void iterate(float* values, int times) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[i];
  for (int time = 0; time < times; ++time) value = __cosf(value) + 0.1F;
  values[i] = value;
}

__global__ void add_up(const float* values, float* sum) {
  float value = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
}

struct workload {
  const char* name;
  std::function<void()> send;
  int steps;
  bool waits = false;
};

class workbench {
 public:
  explicit workbench(const klaunch::device& device)
      : device_(device), even_(device, largest), odd_(device, largest), sum_(device, 1) {
    even_.zero(main_);
    odd_.zero(main_);
    for (int i = 0; i < 3; ++i) sides_.emplace_back(device);
  }

  std::vector<workload> workloads() {
    return {{"small_stencil", [this] { stencil(1U << 14U, 32); }, 40},
            {"medium_stencil", [this] { stencil(1U << 20U, 16); }, 40},
            {"large_stencil", [this] { stencil(largest, 4); }, 200},
            {"solver", [this] { solver(); }, 40, true},
            {"branches", [this] { branches(); }, 40}};
  }

  void trace(const workload& each) const {
    const auto label = domain_.make_label(each.name);
    for (int step = 0; step < each.steps; ++step) {
      const klaunch::nvtx::range marked(label);
      each.send();
      if (each.waits) main_.synchronize();
    }
    finish();
  }

  [[nodiscard]] nlohmann::json time(const workload& each) const {
    const auto graph = klaunch::graph::capture(device_, main_, each.send).instantiate();
    return {{"eager_step_us", step_us(each, each.send)},
            {"graph_step_us", step_us(each, [&] { graph.launch(main_); })}};
  }

 private:
  static constexpr unsigned largest = 1U << 24U;

  void finish() const {
    klaunch::check(cudaGetLastError(), "a launch");
    main_.synchronize();
  }

  [[nodiscard]] double step_us(const workload& each, const std::function<void()>& send) const {
    std::vector<double> rounds(9);
    for (double& ns : rounds) {
      ns = launchbench::nanoseconds_for([&] {
        for (int step = 0; step < each.steps; ++step) {
          send();
          if (each.waits) main_.synchronize();
        }
        finish();
      });
    }
    std::sort(rounds.begin(), rounds.end());
    return rounds[rounds.size() / 2] / 1e3 / each.steps;
  }

  void stencil(unsigned size, int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      smooth<<<size / block, block, 0, main_>>>(even_.data(), odd_.data(), size);
      smooth<<<size / block, block, 0, main_>>>(odd_.data(), even_.data(), size);
    }
  }

  /// The host reads a residual after each step.
  void solver() {
    constexpr unsigned size = 1U << 14U;
    sum_.zero(main_);
    stencil(size, 5);
    add_up<<<size / block, block, 0, main_>>>(even_.data(), sum_.data());
    klaunch::check(cudaMemcpyAsync(residual_.data(), sum_.data(), sizeof(float),
                                   cudaMemcpyDeviceToHost, main_),
                   "cudaMemcpyAsync");
  }

  void branches() {
    stencil(1U << 14U, 1);
    float* values = even_.data();
    for (const klaunch::stream& side : sides_) {
      follow(side, main_);
      for (int i = 0; i < 8; ++i) iterate<<<8, block, 0, side>>>(values, 100);
      values += std::size_t{8} * block;
    }
    for (const klaunch::stream& side : sides_) follow(main_, side);
    stencil(1U << 14U, 1);
  }

  void follow(const klaunch::stream& later, const klaunch::stream& earlier) {
    klaunch::check(cudaEventRecord(reached_.handle(), earlier), "cudaEventRecord");
    klaunch::check(cudaStreamWaitEvent(later, reached_.handle()), "cudaStreamWaitEvent");
  }

  klaunch::device device_;
  klaunch::stream main_{device_};
  std::vector<klaunch::stream> sides_;
  klaunch::event reached_{device_};
  klaunch::buffer<float> even_;
  klaunch::buffer<float> odd_;
  klaunch::buffer<float> sum_;
  klaunch::mapped_buffer<float> residual_{device_, 1};
  klaunch::nvtx::domain domain_{"workloads"};
};

}  // namespace

int main(int argc, char** /*argv*/) {
  return run_example([&] {
    const auto device = klaunch::device::get(0);
    const klaunch::context_scope current(device);
    workbench bench(device);
    nlohmann::json times;
    for (const workload& each : bench.workloads()) {
      bench.trace(each);
      if (argc == 1) times[each.name] = bench.time(each);
    }
    const nlohmann::json found{{"gpu", device.name()}, {"workloads", times}};
    if (argc == 1) std::cout << found.dump(1) << '\n';
    return true;
  });
}
