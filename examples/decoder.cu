// Greedy decoding with a very small transformer of random weights. With each token the sequence
// grows, and so do grids, lengths and offsets. Usage: example-decoder [chevrons|replay]
#include <random>
#include <set>

#include "both_ways.cuh"
#include "decoder_kernels.cuh"
#include "example.hpp"

class decoder {
 public:
  static constexpr int steps = 256;

  explicit decoder(const klaunch::device& device) : device_(device) {}

  void reset(const klaunch::stream& stream) {
    cache_.zero(stream);
    tokens_.upload(stream, std::vector<unsigned>(steps + 1));
  }

  template <class Launch>
  void step(const Launch& launch, int t) {
    const auto position = static_cast<std::size_t>(t);
    const unsigned length = t + 1;
    float* x = x_.data();
    float* scratch = scratch_.data();
    launch.template run<embed>({1, width}, embeddings_.data(), tokens_.data() + t,
                               positions_.data() + position * width, x);
    for (std::size_t layer = 0; layer < layers; ++layer) {
      const float* weights = weights_.data() + layer * 5 * matrix;
      // Each position's query, key and value.
      float* past = cache_.data() + layer * steps * stride;
      float* own = past + position * stride;
      launch.template run<project>(warps(stride), weights, stride, x, own);
      launch.template run<score>(warps(length), own, past + width, stride, length, scratch);
      launch.template run<attend>(warps(width), scratch, past + stride - width, stride, length, x);
      launch.template run<project>(warps(width), weights + 3 * matrix, width, x, scratch);
      launch.template run<feed_forward>(warps(width), weights + 4 * matrix, scratch, x);
    }
    launch.template run<project>(warps(vocabulary), head_.data(), vocabulary, x, scratch);
    launch.template run<choose>({1, warp}, scratch, vocabulary, tokens_.data() + length);
  }

  [[nodiscard]] std::vector<unsigned> tokens(const klaunch::stream& stream) const {
    return tokens_.download(stream);
  }

  /// The tokens, and every layer's activations, in which the smallest difference would show.
  [[nodiscard]] std::vector<float> output(const klaunch::stream& stream) const {
    std::vector<float> all = cache_.download(stream);
    for (const unsigned token : tokens(stream)) all.push_back(static_cast<float>(token));
    return all;
  }

 private:
  static constexpr std::size_t layers = 4;
  static constexpr unsigned vocabulary = 256;
  static constexpr unsigned stride = 3 * width;
  static constexpr std::size_t matrix = std::size_t{width} * width;

  static klaunch::launch_config warps(unsigned rows) {
    return {(rows + rows_per_block - 1) / rows_per_block, {warp, rows_per_block}};
  }

  klaunch::buffer<float> random(std::size_t size, float spread) {
    std::normal_distribution<float> normal(0, spread);
    std::vector<float> values(size);
    for (float& value : values) value = normal(generator_);
    klaunch::buffer<float> filled(device_, size);
    filled.upload(nullptr, values);
    return filled;
  }

  klaunch::device device_;
  std::mt19937 generator_{1};
  klaunch::buffer<float> embeddings_ = random(std::size_t{vocabulary} * width, 1);
  klaunch::buffer<float> positions_ = random(std::size_t{steps} * width, 1);
  klaunch::buffer<float> weights_ = random(layers * 5 * matrix, 0.125F);
  klaunch::buffer<float> head_ = random(std::size_t{vocabulary} * width, 0.125F);
  klaunch::buffer<float> cache_{device_, layers * steps * stride};
  klaunch::buffer<float> x_{device_, width};
  klaunch::buffer<float> scratch_{device_, std::max<std::size_t>(vocabulary, steps)};
  klaunch::buffer<unsigned> tokens_{device_, steps + 1};
};

int main(int argc, char** argv) {
  return run_example([&] {
    const auto device = klaunch::device::get(0);
    decoder program(device);
    const bool identical = run_both_ways(device, program, argc > 1 ? argv[1] : "");
    const auto tokens = program.tokens(klaunch::stream(device));
    const std::size_t different = std::set<unsigned>(tokens.begin(), tokens.end()).size();
    std::printf("%zu different tokens, ending in %u\n", different, tokens.back());
    // A model that repeats one token would agree both ways and prove little.
    return identical && different > 10;
  });
}
