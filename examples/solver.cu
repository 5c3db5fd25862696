// Three coupled fields, each relaxed on a branch of its own. Every tenth iteration, the host reads
// how far the first has moved. Usage: example-solver [streams|replay]
#include "compare_ways.hpp"
#include "example.hpp"

constexpr int side = 256;
constexpr int cells = side * side;
constexpr int threads = 256;

__device__ int cell_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

/// The top and bottom rows repeat the opposite edge, so the domain is a cylinder.
__global__ void wrap_edges(float* field) {
  const int x = cell_index();
  field[x] = field[cells - 2 * side + x];
  field[cells - side + x] = field[side + x];
}

__global__ void smooth(const float* field, float* smoothed, float source) {
  const int i = cell_index();
  if (i < side || i >= cells - side) return;
  const float around = field[i - 1] + field[i + 1] + field[i - side] + field[i + side];
  smoothed[i] = 0.24F * around + (i % 97 == 0 ? source : 0.0F);
}

__global__ void relax(float* field, const float* smoothed) {
  const int i = cell_index();
  field[i] += 0.7F * (smoothed[i] - field[i]);
}

__global__ void exchange(float* first, float* second, float* third) {
  const int i = cell_index();
  const float mean = (first[i] + second[i] + third[i]) / 3;
  first[i] += 0.1F * (mean - first[i]);
  second[i] += 0.1F * (mean - second[i]);
  third[i] += 0.1F * (mean - third[i]);
}

/// Along the diagonal. Floats that are not negative order as their bits do.
__global__ void find_residual(const float* field, float* last_seen, unsigned* largest) {
  const int x = cell_index();
  const int i = x * (side + 1);
  atomicMax(largest, __float_as_uint(fabsf(field[i] - last_seen[x])));
  last_seen[x] = field[i];
}

/// A queue's fork() and join() on real streams, so that the solver is written once.
class stream_branch {
 public:
  explicit stream_branch(const klaunch::device& device) : stream_(device) {
    klaunch::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "an event");
  }
  ~stream_branch() { cudaEventDestroy(event_); }
  stream_branch(const stream_branch&) = delete;
  stream_branch& operator=(const stream_branch&) = delete;

  operator cudaStream_t() const { return stream_.handle(); }
  [[nodiscard]] const klaunch::stream& stream() const { return stream_; }

  stream_branch& fork() {
    stream_branch& branch = *sides[forks_++ % sides.size()];
    branch.join(*this);
    return branch;
  }
  void join(const stream_branch& other) const {
    klaunch::check(cudaEventRecord(other.event_, other), "cudaEventRecord");
    klaunch::check(cudaStreamWaitEvent(*this, other.event_), "cudaStreamWaitEvent");
  }

  /// What fork() hands out, in turn.
  std::vector<stream_branch*> sides;

 private:
  klaunch::stream stream_;
  cudaEvent_t event_ = nullptr;
  std::size_t forks_ = 0;
};

class solver {
 public:
  static constexpr int steps = 2000;

  explicit solver(const klaunch::device& device) : device_(device) {}

  void reset(const klaunch::stream& stream) {
    memory_.zero(stream);
    stream.synchronize();
    residuals_.clear();
  }

  /// For a klaunch::queue or a stream_branch.
  template <class Queue>
  void iterate(Queue& main) {
    auto&& second = main.fork();
    auto&& third = main.fork();
    advance(main, 0);
    advance(second, 1);
    advance(third, 2);
    main.join(second);
    main.join(third);
    klaunch::launch(main, every_cell_, exchange_, field(0), field(1), field(2));
  }

  template <class Iterate>
  void solve(const klaunch::stream& stream, const Iterate& iteration) {
    for (int t = 1; t <= steps; ++t) {
      iteration();
      if (t % 10 != 0) continue;
      largest_.zero(stream);
      klaunch::launch(stream, {1, side}, residual_, field(0), field(6), largest_.data());
      klaunch::check(cudaMemcpyAsync(on_host_.data(), largest_.data(), sizeof(float),
                                     cudaMemcpyDeviceToHost, stream),
                     "cudaMemcpyAsync");
      stream.synchronize();
      residuals_.push_back(*on_host_.data());
    }
  }

  /// The fields, then each residual.
  [[nodiscard]] std::vector<float> output(const klaunch::stream& stream) const {
    std::vector<float> all = memory_.download(stream);
    all.insert(all.end(), residuals_.begin(), residuals_.end());
    return all;
  }

 private:
  template <class Queue>
  void advance(Queue& into, int number) {
    klaunch::launch(into, {1, side}, wrap_edges_, field(number));
    klaunch::launch(into, every_cell_, smooth_, field(number), smoothed(number), number + 1);
    klaunch::launch(into, every_cell_, relax_, field(number), smoothed(number));
  }

  float* field(std::size_t number) { return memory_.data() + number * cells; }
  float* smoothed(std::size_t number) { return field(3 + number); }

  klaunch::device device_;
  /// Three fields, their smoothed forms, and the diagonal at the last check.
  klaunch::buffer<float> memory_{device_, std::size_t{6} * cells + side};
  klaunch::buffer<unsigned> largest_{device_, 1};
  klaunch::mapped_buffer<float> on_host_{device_, 1};
  std::vector<float> residuals_;
  klaunch::launch_config every_cell_{cells / threads, threads};
  klaunch::kernel::handle<void(float*)> wrap_edges_ = klaunch::kernel::get(device_, wrap_edges);
  klaunch::kernel::handle<decltype(smooth)> smooth_ = klaunch::kernel::get(device_, smooth);
  klaunch::kernel::handle<decltype(relax)> relax_ = klaunch::kernel::get(device_, relax);
  klaunch::kernel::handle<decltype(exchange)> exchange_ = klaunch::kernel::get(device_, exchange);
  klaunch::kernel::handle<decltype(find_residual)> residual_ =
      klaunch::kernel::get(device_, find_residual);
};

int main(int argc, char** argv) {
  return run_example([&] {
    const auto device = klaunch::device::get(0);
    solver program(device);
    stream_branch first(device);
    stream_branch second(device);
    stream_branch third(device);
    first.sides = {&second, &third};
    const klaunch::stream& stream = first.stream();

    const auto on_streams = [&] { program.solve(stream, [&] { program.iterate(first); }); };
    // Each makes its graph anew, so that its set-up is timed too.
    const auto replayed = [&] {
      klaunch::replay step{stream};
      program.solve(stream, [&] { step([&](klaunch::queue& queue) { program.iterate(queue); }); });
    };
    const auto by_hand = [&] {
      const auto graph =
          klaunch::graph::capture(device, stream, [&] { program.iterate(first); }).instantiate();
      program.solve(stream, [&] {
        klaunch::check(cudaGraphLaunch(graph.handle(), stream.handle()), "cudaGraphLaunch");
      });
    };
    const bool identical =
        compare_ways(device, stream, program,
                     {{"streams", on_streams}, {"replay", replayed}, {"hand-made graph", by_hand}},
                     argc > 1 ? argv[1] : "");

    const std::vector<float> output = program.output(stream);
    const float early = output[output.size() - solver::steps / 10];
    std::printf("the residual fell from %.3g to %.3g\n", early, output.back());
    return identical && output.back() < early;
  });
}
