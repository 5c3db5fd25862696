// Enhances YUV 4:2:0 frames: sharpens the luma, and averages the chroma where the picture is still.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>

#include "driver.hpp"

namespace {

using blind::check;
using pixel = std::uint8_t;

constexpr int width = 640;
constexpr int luma_pixels = width * 360;
constexpr int chroma_pixels = luma_pixels / 4;
constexpr int threads = 256;

__device__ int pixel_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void detect_motion(const pixel* luma, float* background, float* motion) {
  const int at = pixel_index();
  const int corner = at / (width / 2) * 2 * width + at % (width / 2) * 2;
  const float change = static_cast<float>(luma[corner]) - background[at];
  background[at] += 0.001F * change;
  motion[at] = fabsf(change) / 255;
}

__global__ void blur(const pixel* sharp, pixel* blurred, int stride) {
  const int at = pixel_index();
  int sum = 0;
  for (int tap = -2; tap <= 2; ++tap) sum += sharp[min(max(at + tap * stride, 0), luma_pixels - 1)];
  blurred[at] = static_cast<pixel>(sum / 5);
}

__global__ void sharpen(pixel* luma, const pixel* blurred) {
  const int at = pixel_index();
  luma[at] = static_cast<pixel>(min(max(2 * luma[at] - blurred[at], 0), 255));
}

__global__ void average_frames(pixel* chroma, float* average, const float* motion) {
  const int at = pixel_index();
  average[at] += 0.002F * (1 + motion[at]) * (static_cast<float>(chroma[at]) - average[at]);
  chroma[at] = static_cast<pixel>(average[at]);
}

struct plane {
  // g++ 13 crashes on an array of these as aggregates.
  explicit plane(std::size_t count) : pixels(count) {}

  std::size_t pixels;
  blind::owned_stream stream = blind::make_stream();
  blind::owned_event done = blind::make_event();
  blind::pinned_array<pixel> decoded = blind::make_pinned<pixel>(pixels);
  blind::pinned_array<pixel> enhanced = blind::make_pinned<pixel>(pixels);
  blind::device_array<pixel> image = blind::make_zeros<pixel>(pixels);
  blind::device_array<float> history = blind::make_zeros<float>(chroma_pixels);

  void upload() const {
    check(
        cudaMemcpyAsync(image.get(), decoded.get(), pixels, cudaMemcpyHostToDevice, stream.get()));
  }

  void download() const {
    check(
        cudaMemcpyAsync(enhanced.get(), image.get(), pixels, cudaMemcpyDeviceToHost, stream.get()));
  }
};

class video_enhancer {
 public:
  static constexpr int round_steps = 200;
  static constexpr int trace_steps = 60;

  explicit video_enhancer(const std::string& remedy) : waits_(remedy != "fewer_waits") {
    std::mt19937 random{17};
    for (const plane* each : {&luma_, &chroma_[0], &chroma_[1]}) {
      std::generate_n(each->decoded.get(), each->pixels,
                      [&] { return static_cast<pixel>(random()); });
    }
    if (remedy == "graph") graph_ = blind::capture(luma_.stream.get(), [this] { step(); });
  }

  void run(int steps) {
    for (int t = 0; t < steps; ++t) {
      if (graph_) {
        check(cudaGraphLaunch(graph_.get(), luma_.stream.get()));
      } else {
        step();
      }
      if (waits_) check(cudaStreamSynchronize(luma_.stream.get()));
    }
    if (!waits_) check(cudaStreamSynchronize(luma_.stream.get()));
  }

  double checksum() const {
    double sum = 0;
    for (const plane* each : {&luma_, &chroma_[0], &chroma_[1]}) {
      sum = std::accumulate(each->enhanced.get(), each->enhanced.get() + each->pixels, sum);
    }
    return sum;
  }

 private:
  void step() {
    constexpr int luma_blocks = luma_pixels / threads;
    constexpr int chroma_blocks = chroma_pixels / threads;
    cudaStream_t stream = luma_.stream.get();
    check(cudaEventRecord(started_.get(), stream));
    luma_.upload();
    detect_motion<<<chroma_blocks, threads, 0, stream>>>(luma_.image.get(), luma_.history.get(),
                                                         motion_.get());
    check(cudaGetLastError());
    check(cudaEventRecord(motion_known_.get(), stream));
    for (const plane& each : chroma_) {
      check(cudaStreamWaitEvent(each.stream.get(), started_.get()));
      each.upload();
      check(cudaStreamWaitEvent(each.stream.get(), motion_known_.get()));
      average_frames<<<chroma_blocks, threads, 0, each.stream.get()>>>(
          each.image.get(), each.history.get(), motion_.get());
      check(cudaGetLastError());
      each.download();
      check(cudaEventRecord(each.done.get(), each.stream.get()));
    }
    blur<<<luma_blocks, threads, 0, stream>>>(luma_.image.get(), rows_blurred_.get(), 1);
    check(cudaGetLastError());
    blur<<<luma_blocks, threads, 0, stream>>>(rows_blurred_.get(), blurred_.get(), width);
    check(cudaGetLastError());
    sharpen<<<luma_blocks, threads, 0, stream>>>(luma_.image.get(), blurred_.get());
    check(cudaGetLastError());
    luma_.download();
    for (const plane& each : chroma_) check(cudaStreamWaitEvent(stream, each.done.get()));
  }

  bool waits_;
  plane luma_{luma_pixels};
  std::array<plane, 2> chroma_{plane{chroma_pixels}, plane{chroma_pixels}};
  blind::owned_event started_ = blind::make_event();
  blind::owned_event motion_known_ = blind::make_event();
  blind::device_array<float> motion_ = blind::make_zeros<float>(chroma_pixels);
  blind::device_array<pixel> rows_blurred_ = blind::make_zeros<pixel>(luma_pixels);
  blind::device_array<pixel> blurred_ = blind::make_zeros<pixel>(luma_pixels);
  blind::owned_executable graph_;
};

}  // namespace

int main(int argc, char** argv) {
  return blind::drive<video_enhancer>(argc, argv, {"graph", "fewer_waits"});
}
