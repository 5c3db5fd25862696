// A user's benchmark program, with subjects that are wrong on purpose. With LAUNCHBENCH_STAND_IN
// set it needs no GPU.
#include <chrono>
#include <cstdlib>
#include <klaunch/device_code.cuh>
#include <launchbench/launchbench.hpp>
#include <optional>
#include <thread>

#include "bench/user/from_file.hpp"
#include "tests/support/stand_in.hpp"
#include "tests/support/user_kernels.cu"  // NOLINT(bugprone-suspicious-include)

namespace {

using launchbench::filled;
using testing_support::stand_in;

constexpr auto add_floats = maths::add_scaled<float>;
constexpr unsigned length = 100;

__global__ void in_turn(int* count) {
  klaunch::wait_for_predecessor();
  klaunch::trigger_successor();
  ++*count;
}

void simulate_kernels(stand_in& driver) {
  const auto add = [](auto a, auto* x, auto* y, unsigned n) {
    for (unsigned i = 0; i < n; ++i) y[i] += a * x[i];
  };
  driver.simulate(add_floats, add, "_ZN5maths10add_scaledIfEEvT_PKS1_PS1_j");
  driver.simulate(maths::add_scaled<double>, add, "_ZN5maths10add_scaledIdEEvT_PKS1_PS1_j");
  const auto drift = [](float* y) {
    static unsigned launches = 0;
    *y = 1 + static_cast<float>(++launches % 99'991) * 1e-7F;
  };
  driver.simulate(unsteady, drift, "_Z8unsteadyPf");
  const auto break_context = [&driver](int*) {
    driver.fault = testing_support::failing("cuStreamSynchronize", CUDA_ERROR_ILLEGAL_ADDRESS);
  };
  driver.simulate(faulting, break_context, "_Z8faultingPi");
  const auto sleep = [](int* count, unsigned milliseconds) {
    // A GPU is not left with a kernel that really never ends. Here, it can be.
    const bool is_endless = milliseconds > 1000;
    std::this_thread::sleep_for(std::chrono::milliseconds(is_endless ? 1'000'000 : milliseconds));
    ++*count;
  };
  driver.simulate(lasting, sleep, "lasting");
  driver.simulate(whole_grid, [](int* count) { ++*count; }, "_Z10whole_gridPi");
  driver.simulate(in_turn, [](int* count) { ++*count; });
}

template <class Function, class... Arguments>
void send(cudaStream_t stream, Function function, unsigned threads, Arguments... arguments) {
  klaunch::launch(stream, {1, threads}, klaunch::kernel::get(klaunch::device::get(0), function),
                  arguments...);
}

void wrapper(cudaStream_t stream, float a, const float* x, float* y, unsigned n) {
  send(stream, add_floats, length, a, x, y, n);
}

void add_sound_subjects(launchbench::bench& bench) {
  const auto x = launchbench::indices<float>(length);
  const auto y = launchbench::copy_of(std::vector<float>(length, 1));
  bench.kernel("sound", add_floats, {1, length}, 2, x, y, length)
      .check([=](const auto& seen) { return seen.before(y)[3] == 1 && seen.after(y)[3] == 7; })
      .also("wrapper", wrapper);
  bench.kernel("in_place", add_floats, {1, length}, -0.5, y, y, length)
      .check([=](const auto& seen) { return seen.after(y)[0] == 0.5F; });
  bench.kernel("large", add_floats, {1, length}, 2, x, filled<float>(1U << 19U), length);
  bench.kernel("tolerated", unsteady, {1, 1}, filled<float>(1)).tolerance(0.02);
  bench.kernel("slow", lasting, {1, 1}, filled<int>(1), 1);
  bench.kernel("very_slow", lasting, {1, 1}, filled<int>(1), 20);
  bench.kernel("whole_grid", whole_grid, {2, 32}, filled<int>(1)).cooperative();
  bench.kernel("in_turn", in_turn, {1, 1}, filled<int>(1)).waits_for_predecessor();
  bench.kernel("idle", add_floats, {1, 1}, 2, nullptr, nullptr, 0);
  const auto sequence = [](cudaStream_t stream, float* from, float* to) {
    const auto& cuda = klaunch::detail::driver();
    const auto address = [](float* place) { return reinterpret_cast<CUdeviceptr>(place); };
    cuda.memset_bytes(address(from), 0, sizeof(float), stream);
    wrapper(stream, 2, from, to, length);
    cuda.memcpy_any(address(from), address(to + 1), sizeof(float), stream);
  };
  bench.callable("sequence", sequence, x, y);
  // It cannot be copied, so no path can have one of its own.
  auto owning = [scratch = std::optional<klaunch::buffer<float>>()](cudaStream_t stream,
                                                                    float* to) mutable {
    if (!scratch)
      scratch.emplace(klaunch::device::get(0), length)
          .upload(stream, std::vector<float>(length, 1));
    wrapper(stream, 2, scratch->data(), to, length);
  };
  bench.callable("owning", std::move(owning), y);
}

void add_faulty_subjects(launchbench::bench& bench) {
  const auto x = launchbench::random_values<float>(length);
  const auto y = filled<float>(length);
  const auto short_by_one = [](cudaStream_t stream, float a, const float* from, float* to,
                               unsigned n) { wrapper(stream, a, from, to, n - 1); };
  bench.kernel("bad_wrapper", add_floats, {1, length}, 2, x, y, length)
      .also("wrapper", short_by_one);
  bench.kernel("bad_check", add_floats, {1, length}, 2, x, y, length).check([](const auto&) {
    return false;
  });
  bench.kernel("bad_length", add_floats, {1, length}, 2, x, filled<float>(length - 1), length);
  bench.kernel("bad_repeat", unsteady, {1, 1}, filled<float>(1));
  bench.callable("bad_stream", [](cudaStream_t) {});
  enum class library_status : char { success, failure = 7 };
  bench.callable("bad_enum", [](cudaStream_t) { return library_status::failure; });
  bench.callable("bad_status", [](cudaStream_t) { return CUDA_ERROR_INVALID_VALUE; });
  const auto waiting = [](cudaStream_t stream, float* from, float* to) {
    wrapper(stream, 2, from, to, length);
    klaunch::detail::driver().stream_synchronize(stream);
  };
  bench.callable("bad_wait", waiting, x, y);
  bench.kernel("bad_block", lasting, {1, 2048}, filled<int>(1), 0);
  bench.kernel("bad_size", lasting, {1, 1}, filled<int>(std::size_t{1} << 40U), 0);
  bench.kernel("faulting", faulting, {1, 1}, nullptr);
  bench.kernel("endless", lasting, {1, 1}, filled<int>(1), 20'000);
  const auto hang_later = [calls = std::make_shared<int>(0)](cudaStream_t stream, int* count) {
    send(stream, lasting, 1, count, ++*calls < 400 ? 0 : 20'000);
  };
  bench.callable("endless_later", hang_later, filled<int>(1));
  bench.kernel("last", add_floats, {1, length}, 2, x, y, length);
}

}  // namespace

int main(int argc, char** argv) {
  std::optional<stand_in> driver;
  if (std::getenv("LAUNCHBENCH_STAND_IN") != nullptr) simulate_kernels(driver.emplace());
  if (const auto status = launchbench::user::run_from_file(argc, argv)) return *status;
  launchbench::bench bench;
  add_sound_subjects(bench);
  add_faulty_subjects(bench);
  if (const char* name = std::getenv("LAUNCHBENCH_FURTHER_NAME"))
    bench.callable(name, [](cudaStream_t) {});
  return bench.run(argc, argv);
}
