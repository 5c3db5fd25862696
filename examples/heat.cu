// Heat flow in a plate with insulated edges, by classic Runge-Kutta with a growing time step. A
// lamp circles over it. Usage: example-heat [chevrons|replay]
#include <cmath>
#include <numeric>

#include "both_ways.cuh"
#include "example.hpp"

constexpr int side = 128;
constexpr int cells = side * side;

__global__ void slope(const float* heat, float* change, int lamp) {
  follow_predecessor();
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int x = i % side;
  const int y = i / side;
  const float around = heat[x > 0 ? i - 1 : i] + heat[x < side - 1 ? i + 1 : i] +
                       heat[y > 0 ? i - side : i] + heat[y < side - 1 ? i + side : i];
  change[i] = around - 4 * heat[i] + (i == lamp ? 1.0F : 0.0F);
}

/// Adds a stage's slope to the step's result, and makes the next stage's input.
__global__ void advance(const float* start, const float* change, const float* sum_so_far,
                        float* sum, float weight, float* stage, float reach) {
  follow_predecessor();
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  sum[i] = sum_so_far[i] + weight * change[i];
  stage[i] = start[i] + reach * change[i];
}

class plate {
 public:
  static constexpr int steps = 2000;
  /// Up to 0.3: the method is stable below 0.348.
  static float time_step(int t) { return 0.01F + 0.29F * static_cast<float>(t) / steps; }

  explicit plate(const klaunch::device& device)
      : even_(device, cells), odd_(device, cells), stage_(device, cells), change_(device, cells) {}

  void reset(const klaunch::stream& stream) { even_.upload(stream, std::vector<float>(cells)); }

  template <class Launch>
  void step(const Launch& launch, int t) {
    const float* now = (t % 2 == 0 ? even_ : odd_).data();
    float* next = (t % 2 == 0 ? odd_ : even_).data();
    const float dt = time_step(t);
    const int lamp = static_cast<int>(64 + 40 * std::sin(t * 0.01)) * side +
                     static_cast<int>(64 + 40 * std::cos(t * 0.01));
    constexpr float weights[] = {1.0F / 6, 1.0F / 3, 1.0F / 3, 1.0F / 6};
    constexpr float reaches[] = {0.5F, 0.5F, 1.0F, 0.0F};
    const klaunch::launch_config shape{cells / 256, 256};
    for (int k = 0; k < 4; ++k) {
      launch.template run<slope>(shape, k == 0 ? now : stage_.data(), change_.data(), lamp);
      launch.template run<advance>(shape, now, change_.data(), k == 0 ? now : next, next,
                                   weights[k] * dt, stage_.data(), reaches[k] * dt);
    }
  }

  [[nodiscard]] std::vector<float> output(const klaunch::stream& stream) const {
    return (steps % 2 == 0 ? even_ : odd_).download(stream);
  }

 private:
  klaunch::buffer<float> even_;
  klaunch::buffer<float> odd_;
  klaunch::buffer<float> stage_;
  klaunch::buffer<float> change_;
};

int main(int argc, char** argv) {
  return run_example([&] {
    const auto device = klaunch::device::get(0);
    plate program(device);
    const bool identical = run_both_ways(device, program, argc > 1 ? argv[1] : "");

    // No heat leaves, so the plate holds all that the lamp gave.
    const auto heat = program.output(klaunch::stream(device));
    const double held = std::accumulate(heat.begin(), heat.end(), 0.0);
    double given = 0;
    for (int t = 0; t < plate::steps; ++t) given += plate::time_step(t);
    std::printf("the lamp gave %.3f, and the plate holds %.3f\n", given, held);
    return identical && std::abs(held / given - 1) < 1e-3;
  });
}
