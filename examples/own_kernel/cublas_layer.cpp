// Three cuBLAS calls as one piece of work: y = (W x + bias) / 2.
#include <cublas_v2.h>

#include <launchbench/launchbench.hpp>
#include <memory>
#include <optional>
#include <stdexcept>

namespace {

constexpr int width = 256;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

class library {
 public:
  explicit library(cudaStream_t stream) : workspace_(current_device(), workspace_bytes) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    handle_.reset(made);
    use(stream);
  }

  cublasHandle_t on(cudaStream_t stream) {
    if (stream != stream_) use(stream);
    return handle_.get();
  }

 private:
  static constexpr std::size_t workspace_bytes = 32U << 20U;

  static klaunch::device current_device() {
    int ordinal = 0;
    klaunch::check(cudaGetDevice(&ordinal), "cudaGetDevice");
    return klaunch::device::get(ordinal);
  }

  void use(cudaStream_t stream) {
    check(cublasSetStream(handle_.get(), stream));
    // Without one of ours, cuBLAS would allocate inside a capture.
    check(cublasSetWorkspace(handle_.get(), workspace_.data(), workspace_.size()));
    stream_ = stream;
  }

  klaunch::buffer<char> workspace_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
  cudaStream_t stream_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  std::optional<library> cublas;
  const auto layer = [&](cudaStream_t stream, const float* weights, const float* x,
                         const float* bias, float* out) {
    // On first use, when the GPU has been chosen.
    if (!cublas) cublas.emplace(stream);
    cublasHandle_t blas = cublas->on(stream);
    const float zero = 0;
    const float scale = 0.5F;
    const float one = 1;
    check(cublasSgemv(blas, CUBLAS_OP_N, width, width, &one, weights, width, x, 1, &zero, out, 1));
    check(cublasSaxpy(blas, width, &one, bias, 1, out, 1));
    check(cublasSscal(blas, width, &scale, out, 1));
  };

  using launchbench::filled;
  const auto y = filled<float>(width);
  launchbench::bench bench;
  bench
      .callable("cublas_layer", layer, filled<float>(std::size_t{width} * width, 1),
                filled<float>(width, 2), filled<float>(width, 4), y)
      .check([&](const launchbench::outputs& seen) { return seen.after(y).front() == width + 2; });
  return bench.run(argc, argv);
}
