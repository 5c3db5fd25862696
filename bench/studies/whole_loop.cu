// How long does a whole loop take, set-up included? `launchbench advise` fits its model to this.
#include <array>

#include "bench/harness/cases/design.hpp"
#include "bench/paths/chevron_steps.cuh"
#include "bench/paths/direct_steps.cuh"
#include "bench/paths/graph_patched.cuh"
#include "bench/paths/graph_patched_pdl.cuh"
#include "bench/paths/replay.cuh"
#include "bench/paths/replay_pdl.cuh"
#include "bench/suites/steps.hpp"
#include "kernels/branch_counters.hpp"
#include "kernels/spin.cuh"

namespace launchbench::studies {
namespace {

/// `spin`, whose changing launches add to a second counter in every other step.
class changing_spin {
 public:
  static constexpr const char* name = kernels::spin::name;
  static auto entry() { return kernels::spin::entry(); }
  static auto shape() { return kernels::spin::shape(); }
  static __device__ void body(unsigned thread, unsigned long long* total_ns, unsigned duration_ns) {
    kernels::spin::body(thread, total_ns, duration_ns);
  }

  explicit changing_spin(const klaunch::device& device, unsigned duration_ns = 1)
      : totals_ns_(device), duration_ns_(duration_ns) {}

  auto arguments() { return std::array{alternates()[0]}; }
  std::array<std::tuple<unsigned long long*, unsigned>, 2> alternates() {
    return {{{totals_ns_.data(), duration_ns_}, {totals_ns_.data() + 1, duration_ns_}}};
  }
  static auto on_branch(const std::tuple<unsigned long long*, unsigned>& values,
                        std::size_t branch) {
    return kernels::branch_counters::on_branch(values, branch);
  }
  void reset(klaunch::stream_ref stream) { totals_ns_.zero(stream); }
  [[nodiscard]] std::string mismatch(klaunch::stream_ref stream, std::size_t launches,
                                     std::size_t changed = 0) const {
    const std::string plain =
        kernels::counter_mismatch(totals_ns_.total(stream), duration_ns_, launches - changed);
    return plain.empty()
               ? kernels::counter_mismatch(totals_ns_.total(stream, 1), duration_ns_, changed)
               : plain;
  }

 private:
  kernels::branch_counters totals_ns_;
  unsigned duration_ns_;
};

const kernel_entry& on_every_path() {
  using namespace paths;
  static const kernel_entry kernel = detail::describe_kernel<changing_spin>(
      path_list<chevron_steps, kernel_get_steps, graph_patched, replay, pdl_steps,
                graph_patched_pdl, replay_pdl>{});
  return kernel;
}

/// From before a path makes its graph until the last step has finished. Destruction is not timed.
class loop final : public experiment {
 public:
  loop(const launch_site& site, const point& at, const std::string& path)
      : site_(site),
        path_(path_named(on_every_path(), path)),
        memory_(site.device, static_cast<unsigned>(at.value("ns", 1))),
        pace_{at.value("length", 1), at.value("changing", 0), at.value("shapes", 1),
              at.value("length", 1), at.value("branches", 1)},
        steps_(at.value("steps", 1)),
        waits_(at.value("wait", 0) != 0) {
    if (pace_.changed_percent > pace_.batch) throw skip("more kernels change than a step has");
    suites::steps::require_room(pace_);
  }

  sample take() override {
    // A few small steps refill the caches that the path before has taken over.
    cadence small = pace_;
    small.batch = std::min(small.batch, std::max(warm_up_length, small.branches));
    run(small, warm_up_steps);
    return run(pace_, steps_);
  }

 private:
  static constexpr std::size_t warm_up_length = 4;
  static constexpr std::size_t warm_up_steps = 4;

  sample run(const cadence& pace, std::size_t steps) {
    memory_.reset(site_.stream);
    site_.stream.synchronize();
    const auto start = host_clock::now();
    const std::unique_ptr<launcher> path = path_.make(memory_, site_, pace);
    counted_launcher launches(*path, site_.stream);
    const std::size_t between_waits = pace.batch * (waits_ ? 1 : steps);
    const double set_up_ns = nanoseconds_between(start, host_clock::now());
    double host_ns = set_up_ns;
    while (launches.sent() < pace.batch * steps) {
      host_ns += nanoseconds_for([&] { launches.send(between_waits); });
      launches.wait();
    }
    sample taken =
        per_kernel(nanoseconds_between(start, host_clock::now()), host_ns, launches.sent());
    taken.figures["set_up_ns"] = set_up_ns / static_cast<double>(launches.sent());

    const std::size_t changing = pace.changing_among(pace.batch);
    require_valid(changing_spin::name,
                  memory_.kernel().mismatch(site_.stream, launches.sent(), steps / 2 * changing));
    return taken;
  }

  const launch_site& site_;
  const path_entry& path_;
  workload_of<changing_spin> memory_;
  cadence pace_;
  std::size_t steps_;
  bool waits_;
};

design design_at(const point& /*at*/, const kernel_entry& /*standard*/) {
  std::vector<std::string> names;
  for (const path_entry& path : on_every_path().paths) names.push_back(path.name);
  return by_experiment<loop>(changing_spin::name, names);
}

/// Each cost of the model sets the pace in some of these: length, ns, steps.
constexpr std::array<std::array<std::size_t, 3>, 13> sizes{{{1, 100, 1},
                                                            {1, 100, 256},
                                                            {1, 8000, 64},
                                                            {4, 100, 128},
                                                            {4, 2500, 4},
                                                            {16, 100, 1},
                                                            {16, 1000, 32},
                                                            {16, 20'000, 4},
                                                            {48, 500, 48},
                                                            {128, 100, 8},
                                                            {128, 5000, 3},
                                                            {2048, 100, 1},
                                                            {512, 100, 6}}};

/// The same for steps with branches, or whose shapes never repeat: length, ns, steps, branches,
/// shapes.
constexpr std::array<std::array<std::size_t, 5>, 16> varied_sizes{{{4, 100, 96, 2, 1},
                                                                   {8, 100, 1, 8, 1},
                                                                   {12, 2000, 32, 3, 1},
                                                                   {16, 100, 48, 8, 1},
                                                                   {16, 20'000, 8, 4, 1},
                                                                   {64, 100, 24, 2, 1},
                                                                   {64, 6000, 16, 8, 1},
                                                                   {256, 500, 6, 4, 1},
                                                                   {512, 100, 6, 8, 1},
                                                                   {8, 100, 96, 1, 0},
                                                                   {24, 4000, 16, 1, 0},
                                                                   {64, 100, 24, 1, 0},
                                                                   {256, 500, 6, 1, 0},
                                                                   {32, 100, 24, 4, 0},
                                                                   {48, 1500, 10, 3, 0},
                                                                   {128, 6000, 12, 8, 0}}};

point point_at(std::size_t length, std::size_t ns, std::size_t steps, std::size_t changing,
               std::size_t wait) {
  return {
      {{"length", length}, {"ns", ns}, {"steps", steps}, {"changing", changing}, {"wait", wait}},
      seconds(0.001)};
}

void add_varied_points(std::vector<point>& points) {
  for (const auto& [length, ns, steps, branches, shapes] : varied_sizes) {
    for (std::size_t wait = 0; wait < std::min<std::size_t>(steps, 2); ++wait) {
      // Each size with all arguments new and with none, between its two points.
      const bool changes = shapes == 0 || (wait + length / 8) % 2 == 0;
      point& at = points.emplace_back(point_at(length, ns, steps, changes ? length : 0, wait));
      if (branches != 1) at.axes.emplace_back("branches", branches);
      if (shapes != 1) at.axes.emplace_back("shapes", shapes);
    }
  }
}

}  // namespace

study whole_loop() {
  std::vector<point> points;
  for (const auto& [length, ns, steps] : sizes) {
    for (const std::size_t changing : {std::size_t{0}, length}) {
      for (std::size_t wait = 0; wait < std::min<std::size_t>(steps, 2); ++wait)
        points.push_back(point_at(length, ns, steps, changing, wait));
    }
  }
  add_varied_points(points);
  return {"whole_loop",
          {{"length", 1, 100'000},
           {"ns", 1, 1'000'000'000},
           {"steps", 1, 1'000'000'000},
           {"changing", 0, 100'000},
           {"wait", 0, 1},
           {"branches", 1, 8},
           {"shapes", 0, 1}},
          points,
          design_at};
}

}  // namespace launchbench::studies
