// Paths that are wrong on purpose, to show that validation catches each way of being wrong.
#pragma once

#include "bench/paths/base/graph_path.cuh"
#include "bench/paths/kernel_get.cuh"

namespace testing_support {

using launchbench::launch_site;

/// Sends launch i as `Mistake::send` says. Every launch that it does make is a proper one.
template <class Kernel, class Mistake>
class faulty_path : public launchbench::launcher {
 public:
  using need = launchbench::needs::entry;
  static constexpr const char* name = Mistake::name;

  faulty_path(Kernel& kernel, const launch_site& site, std::size_t batch)
      : proper_(kernel, site, batch) {}

  void enqueue(std::size_t first, std::size_t count) override {
    for (std::size_t i = first; i != first + count; ++i) Mistake::send(proper_, i);
  }

 private:
  launchbench::paths::kernel_get<Kernel> proper_;
};

// Past round_trip's warm-up, and before its end.
inline constexpr std::size_t victim = 20;

struct drop_one {
  static constexpr const char* name = "dropping";
  static void send(launchbench::launcher& path, std::size_t i) {
    path.enqueue(i, i == victim ? 0 : 1);
  }
};

struct repeat_one {
  static constexpr const char* name = "repeating";
  static void send(launchbench::launcher& path, std::size_t i) {
    path.enqueue(i, 1);
    if (i == victim) path.enqueue(i + 1, 2);
  }
};

struct swap_two {
  static constexpr const char* name = "swapping";
  static void send(launchbench::launcher& path, std::size_t i) {
    path.enqueue(i / 2 == victim / 2 ? i ^ 1U : i, 1);
  }
};

template <class Kernel>
using dropping = faulty_path<Kernel, drop_one>;
template <class Kernel>
using repeating = faulty_path<Kernel, repeat_one>;
template <class Kernel>
using swapping = faulty_path<Kernel, swap_two>;

/// Waits inside its burst, as a launch does when the queue is full.
template <class Kernel>
class blocking final : public launchbench::paths::handle_path<Kernel> {
 public:
  static constexpr const char* name = "blocking";

  blocking(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : blocking::handle_path(kernel, site, klaunch::kernel::get(site.device, Kernel::entry())),
        owner_(site.stream) {}

  void enqueue(std::size_t first, std::size_t count) override {
    blocking::handle_path::enqueue(first, count);
    owner_.synchronize();
  }

 private:
  const klaunch::stream& owner_;
};

/// Captures a path that drops a launch.
template <class Kernel>
class short_graph final : public launchbench::paths::graph_path<Kernel> {
 public:
  static constexpr const char* name = "short_graph";

  short_graph(Kernel& kernel, const launch_site& site, std::size_t batch)
      : short_graph::graph_path(dropping<Kernel>(kernel, site, batch), site, batch) {}
};

}  // namespace testing_support
