// Rings a metal box by finite differences on Yee's grid, with a stream for each field component.
#include <array>
#include <cstddef>
#include <string>

#include "driver.hpp"

namespace {

using blind::check;

constexpr int side = 64;
constexpr int cells = side * side * side;
constexpr int threads = 256;
constexpr int blocks = cells / threads;
constexpr float courant = 0.5F;
constexpr std::array<int, 3> strides{1, side, (side * side)};
constexpr int antenna_cell = 20 + 27 * side + 31 * side * side;
constexpr int probe_cell = 41 + 35 * side + 24 * side * side;

// Strides of opposite signs give the two fields' staggered differences, and their opposite curls.
__global__ void add_curl(float* component, const float* first, int first_stride,
                         const float* second, int second_stride) {
  const int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  for (int stride = 1; stride < cells; stride *= side) {
    const int position = cell / stride % side;
    if (position == 0 || position == side - 1) return;
  }
  component[cell] += courant * ((first[cell] - first[cell + first_stride]) -
                                (second[cell] - second[cell + second_stride]));
}

__global__ void drive_antenna(float* electric, int* tick) {
  electric[antenna_cell] += sinpif(static_cast<float>(++*tick % 40) / 20);
}

__global__ void read_probe(const float* electric, double* exposure) {
  *exposure += electric[probe_cell] * electric[probe_cell];
}

struct field {
  std::array<blind::device_array<float>, 3> components{blind::make_zeros<float>(cells),
                                                       blind::make_zeros<float>(cells),
                                                       blind::make_zeros<float>(cells)};

  float* along(std::size_t axis) const { return components[axis].get(); }
};

struct branch {
  blind::owned_stream stream = blind::make_stream();
  blind::owned_event done = blind::make_event();
};

class cavity_resonator {
 public:
  static constexpr int round_steps = 400;
  static constexpr int trace_steps = 100;

  explicit cavity_resonator(const std::string& remedy) {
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
    double exposure = 0;
    check(cudaMemcpy(&exposure, exposure_.get(), sizeof(double), cudaMemcpyDeviceToHost));
    return exposure;
  }

 private:
  void step() {
    advance(magnetic_, electric_, 1);
    advance(electric_, magnetic_, -1);
    drive_antenna<<<1, 1, 0, stream_.get()>>>(electric_.along(2), tick_.get());
    check(cudaGetLastError());
    read_probe<<<1, 1, 0, stream_.get()>>>(electric_.along(2), exposure_.get());
    check(cudaGetLastError());
  }

  void advance(const field& updated, const field& other, int direction) {
    check(cudaEventRecord(ready_.get(), stream_.get()));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t next = (axis + 1) % 3;
      const std::size_t last = (axis + 2) % 3;
      cudaStream_t stream = branches_[axis].stream.get();
      check(cudaStreamWaitEvent(stream, ready_.get()));
      add_curl<<<blocks, threads, 0, stream>>>(updated.along(axis), other.along(last),
                                               direction * strides[next], other.along(next),
                                               direction * strides[last]);
      check(cudaGetLastError());
      check(cudaEventRecord(branches_[axis].done.get(), stream));
    }
    for (const branch& each : branches_) check(cudaStreamWaitEvent(stream_.get(), each.done.get()));
  }

  field electric_;
  field magnetic_;
  std::array<branch, 3> branches_;
  blind::owned_stream stream_ = blind::make_stream();
  blind::owned_event ready_ = blind::make_event();
  blind::device_array<int> tick_ = blind::make_zeros<int>(1);
  blind::device_array<double> exposure_ = blind::make_zeros<double>(1);
  blind::owned_executable graph_;
};

}  // namespace

int main(int argc, char** argv) { return blind::drive<cavity_resonator>(argc, argv, {"graph"}); }
