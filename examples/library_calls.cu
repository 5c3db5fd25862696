// Two loops that a capture makes slower, and what queue.call does about it: cuBLAS with no
// workspace, which allocates, and CUB's sort with a wait after each step.
#include <cublas_v2.h>

#include <cinttypes>
#include <cub/device/device_radix_sort.cuh>
#include <memory>
#include <random>

#include "compare_ways.hpp"
#include "example.hpp"

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

__global__ void squash(float* values, float bias) {
  float& value = values[blockIdx.x * blockDim.x + threadIdx.x];
  value = sinf(value + bias);
}

/// Four layers a step, each a matrix product and a kernel.
class layers {
 public:
  static constexpr int steps = 1000;
  static constexpr bool waits = false;

  layers(const klaunch::device& device, const klaunch::stream& stream)
      : matrices_(device, 3 * cells), squash_(klaunch::kernel::get(device, squash)) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    blas_.reset(made);
    check(cublasSetStream(made, stream));
  }

  void reset(const klaunch::stream& stream) {
    std::vector<float> start(matrices_.size());
    for (std::size_t i = 0; i < start.size(); ++i) start[i] = 0.01F * static_cast<float>(i % 13);
    matrices_.upload(stream, start);
  }

  template <class Queue, class Call>
  void step(Queue& into, const Call& call, int t) {
    for (std::size_t layer = 0; layer < 4; ++layer) {
      const float* in = matrices_.data() + (1 + layer % 2) * cells;
      float* out = matrices_.data() + (2 - layer % 2) * cells;
      call([&](cudaStream_t /*the handle's own*/) {
        const float one = 1;
        const float zero = 0;
        check(cublasSgemm(blas_.get(), CUBLAS_OP_N, CUBLAS_OP_N, width, width, width, &one,
                          matrices_.data(), width, in, width, &zero, out, width));
      });
      klaunch::launch(into, {width, width}, squash_, out, t);
    }
  }

  [[nodiscard]] std::vector<float> output(const klaunch::stream& stream) const {
    return matrices_.download(stream);
  }

 private:
  static constexpr int width = 256;
  static constexpr std::size_t cells = std::size_t{width} * width;

  klaunch::buffer<float> matrices_;
  klaunch::kernel::handle<decltype(squash)> squash_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> blas_{nullptr, cublasDestroy};
};

/// One sort a step, of a window that moves along the keys.
class sorts {
 public:
  static constexpr int steps = 1000;
  static constexpr bool waits = true;

  sorts(const klaunch::device& device, const klaunch::stream& stream)
      : keys_(device, count + steps), sorted_(device, count), scratch_(device, scratch_bytes()) {
    std::vector<unsigned> keys(keys_.size());
    std::generate(keys.begin(), keys.end(), std::mt19937(1));
    keys_.upload(stream, keys);
  }

  void reset(const klaunch::stream& stream) { sorted_.zero(stream); }

  template <class Queue, class Call>
  void step(Queue& /*into*/, const Call& call, int t) {
    call([&](cudaStream_t stream) {
      std::size_t bytes = scratch_.size();
      sort(scratch_.data(), bytes, keys_.data() + t, sorted_.data(), stream);
    });
  }

  [[nodiscard]] std::vector<unsigned> output(const klaunch::stream& stream) const {
    return sorted_.download(stream);
  }

 private:
  static constexpr int count = 20'000;

  static void sort(void* scratch, std::size_t& bytes, const unsigned* in, unsigned* out,
                   cudaStream_t stream) {
    klaunch::check(cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, count, 0, 32, stream),
                   "SortKeys");
  }
  static std::size_t scratch_bytes() {
    std::size_t bytes = 0;
    sort(nullptr, bytes, nullptr, nullptr, nullptr);
    return bytes;
  }

  klaunch::buffer<unsigned> keys_;
  klaunch::buffer<unsigned> sorted_;
  klaunch::buffer<char> scratch_;
};

template <class Program>
bool compare(const char* title, const klaunch::device& device) {
  const klaunch::stream stream{device};
  Program program(device, stream);
  const auto loop = [&](const auto& step) {
    for (int t = 0; t < Program::steps; ++t) {
      step(t);
      if (Program::waits) stream.synchronize();
    }
  };
  const auto plain = [&] {
    loop([&](int t) { program.step(stream, [&](const auto& work) { work(stream); }, t); });
  };
  // A new replay each time, so that what it takes to find the faster way is timed too.
  klaunch::direct_reasons why;
  const auto replayed = [&](bool may_run_at_once) {
    klaunch::replay step{stream};
    loop([&](int t) {
      step([&](klaunch::queue& queue) {
        const auto call = [&](const auto& work) {
          may_run_at_once ? queue.call(work) : queue.capture(work);
        };
        program.step(queue, call, t);
      });
    });
    if (may_run_at_once) why = step.counters().direct_because;
  };

  std::printf("%s\n", title);
  const bool identical = compare_ways(device, stream, program,
                                      {{"no replay", plain},
                                       {"queue.call", [&] { replayed(true); }},
                                       {"queue.capture", [&] { replayed(false); }}});
  std::printf("steps whose queue.call ran at once: %" PRIu64 " refused, %" PRIu64
              " slower, %" PRIu64 " timing\n",
              why.refused, why.slower, why.timing);
  return identical;
}

int main() {
  return run_example([] {
    const auto device = klaunch::device::get(0);
    const bool layers_match = compare<layers>("cuBLAS with no workspace", device);
    return compare<sorts>("\nCUB sort with waits", device) && layers_match;
  });
}
