// What does a graph cost to make, run, change and destroy?
#include <optional>
#include <utility>

#include "bench/harness/cases/design.hpp"
#include "bench/harness/sampling/fresh_process.hpp"
#include "bench/studies/graph_update.cuh"

namespace launchbench::studies {
namespace {

/// Empty where no second process can run: the times do not depend on it.
std::map<std::string, double> memory_of(const klaunch::device& device, const point& at) {
  try {
    return ask_fresh_process(device, "launchbench-graph-memory",
                             {at.word("topology"), at.word("nodes")});
  } catch (const skip&) {
    return {};
  }
}

/// What `make` returns. Destroying it is not in `ns`.
template <class Make>
auto timed(double& ns, const Make& make) {
  std::optional<decltype(make())> place;
  decltype(make())* made = nullptr;
  ns = nanoseconds_for([&] { made = &place.emplace(make()); });
  return std::move(*made);
}

/// Its time is that of a graph which is captured, instantiated, uploaded, run once and destroyed.
class life final : public experiment {
 public:
  life(const launch_site& site, const point& at, const std::string& /*path*/)
      : stream_(site.stream),
        memory_(memory_of(site.device, at)),
        source_(site.device, make_topology(at.word("topology"), at.value("nodes", 1))) {
    // From here on the built graph is only timed.
    source_.output.reset(stream_);
    run(source_.build().instantiate());
    source_.output.check(stream_, source_.nodes.size());
  }

  sample take() override {
    // Untimed lives refill the caches: the more, the smaller the graph.
    for (std::size_t nodes = source_.nodes.size(); nodes <= 100; nodes *= 10) live();
    return live();
  }

 private:
  static constexpr std::size_t later_launches = 3;

  sample live() {
    const std::size_t nodes = source_.nodes.size();
    source_.output.reset(stream_);
    double build_ns = 0;
    timed(build_ns, [&] { return source_.build(); });

    std::map<std::string, double> phases;
    auto graph = timed(phases["capture_ns"], [&] { return source_.capture(stream_); });
    auto executable = timed(phases["instantiate_ns"], [&] { return graph.instantiate(); });
    phases["upload_ns"] = nanoseconds_for([&] {
      executable.upload(stream_);
      stream_.synchronize();
    });
    phases["first_launch_ns"] = run(executable).real_ns;
    std::vector<sample> later(later_launches);
    for (sample& each : later) each = run(executable);
    phases["destroy_ns"] = nanoseconds_for([&] {
      const auto destroyed_second = std::move(graph);
      const auto destroyed_first = std::move(executable);
    });
    source_.output.check(stream_, (1 + later_launches) * nodes);

    double life_ns = 0;
    for (const auto& phase : phases) life_ns += phase.second;
    const sample steady = median_of(later);
    phases.insert({{"build_ns", build_ns}, {"later_launch_ns", steady.real_ns}});
    sample taken = per_kernel(life_ns, steady.host_ns, nodes);
    for (const auto& [name, ns] : phases) taken.figures[name] = ns / static_cast<double>(nodes);
    taken.figures.insert(memory_.begin(), memory_.end());
    return taken;
  }

  /// The times are for the whole graph.
  sample run(const klaunch::executable_graph& executable) {
    const auto start = host_clock::now();
    executable.launch(stream_);
    const auto queued = host_clock::now();
    stream_.synchronize();
    const auto finished = host_clock::now();
    source_.expect_a_run();
    return {nanoseconds_between(start, finished), nanoseconds_between(start, queued), 1};
  }

  const klaunch::stream& stream_;
  std::map<std::string, double> memory_;
  count_graph source_;
};

design design_at(const point& at, const kernel_entry& /*standard*/) {
  return at.has("changed") ? by_experiment<graph_update>("count", graph_update::paths())
                           : by_experiment<life>("count", {"graph"});
}

}  // namespace

study graph_life() {
  const axis shapes = axis::one_of("topology", {"chain", "fan", "fork_join"});
  std::vector<point> points;
  for (const std::string& shape : shapes.listed) {
    for (const std::size_t nodes : {1, 10, 100, 1000, 10'000}) {
      points.push_back({{{"topology", shape}, {"nodes", nodes}}, seconds(0.005)});
    }
  }
  for (const std::size_t nodes : {100, 1000}) {
    for (const std::size_t changed : {1, 10, 25, 50, 100}) {
      points.push_back({{{"nodes", nodes}, {"changed", changed}}, seconds(0.005)});
    }
  }
  return {"graph_life",
          {shapes, {"nodes", 1, 100'000}, {"changed", 0, 100}},
          points,
          design_at,
          stream_policy::own_context};
}

}  // namespace launchbench::studies
