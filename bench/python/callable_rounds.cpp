#include "bench/python/callable_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "bench/harness/sampling/interleave.hpp"
#include "bench/harness/sampling/sampler.hpp"
#include "bench/python/parts.hpp"
#include "bench/python/paths.hpp"
#include "bench/suites/device.hpp"
#include "bench/suites/enqueue.hpp"
#include "bench/suites/round_trip.hpp"
#include "bench/suites/throughput.hpp"

namespace launchbench::python {
namespace {

// A framework's code fills the caches, so a slice takes longer to settle than a raw launch's.
constexpr slicing slices{16, 6, true};
constexpr std::size_t shortest_shared_burst = 32;
constexpr seconds time_limit_for_each{30};
constexpr double longest_sustained_call_ns = 250e6;

/// What one suite needs of a callable, or of the floor if there is none.
struct suite_plan {
  const char* name;
  /// For each case in each round.
  seconds time;
  std::size_t (*burst)(const prepared_callable&);
  std::unique_ptr<suite> (*make)(const launch_site&, const prepared_callable*);
};

template <class Suite>
std::unique_ptr<suite> make_plain(const launch_site& site, const prepared_callable* /*subject*/) {
  return std::make_unique<Suite>(site, point{});
}

std::unique_ptr<suite> make_device(const launch_site& site, const prepared_callable* subject) {
  const call_length length = subject == nullptr ? call_length{} : subject->length;
  return std::make_unique<suites::device>(site, point{}, gate_time_out(length, site.burst));
}

std::unique_ptr<suite> make_throughput(const launch_site& site, const prepared_callable* subject) {
  if (subject == nullptr) return make_plain<suites::throughput>(site, subject);
  const double call_ns = subject->length.round_trip_ns;
  if (call_ns > longest_sustained_call_ns) throw skip("one call takes over a quarter of a second");
  // Host and GPU do not overlap at a run's start and end, which adds up to one call.
  const double calls =
      std::max(std::min(7e6 / call_ns, 1536.0), std::clamp(50e6 / call_ns, 12.0, 100.0));
  const double bursts = std::ceil(calls / static_cast<double>(site.burst));
  return std::make_unique<suites::throughput>(site, static_cast<std::size_t>(bursts));
}

std::size_t host_burst(const prepared_callable& subject) { return subject.host_burst; }
std::size_t held_burst(const prepared_callable& subject) { return subject.burst; }

constexpr suite_plan suite_plans[] = {
    {suites::enqueue::name, seconds(0.003), host_burst, make_plain<suites::enqueue>},
    {suites::device::name, seconds(0.001), held_burst, make_device},
    {suites::throughput::name, seconds(0.002), held_burst, make_throughput},
    {suites::round_trip::name, seconds(0.0005), held_burst, make_plain<suites::round_trip>}};

/// Empty if the case can be tried.
std::string why_left_out(const prepared_callable& subject, const std::string& suite_name,
                         const std::string& path) {
  const bool is_host_time = suite_name == suites::enqueue::name && path == python_path;
  if (subject.launches_nothing() && !is_host_time) return "it launches nothing on the GPU";
  const bool needs_gate = suite_name == suites::device::name && path != "graph";
  return needs_gate && (path == python_path || subject.raw_calls) ? subject.no_gpu_time : "";
}

bool is_callable_itself(const case_id& which) {
  return which.kernel->paths[which.path].name == python_path;
}

/// One kernel in one suite.
struct kernel_in_suite {
  suite_entry suite;
  kernel_entry kernel;
  sampler samples;

  kernel_in_suite(suite_entry its_suite, kernel_entry its_kernel, const klaunch::device& device,
                  CUstream stream, const phase_labels& labels, std::size_t burst)
      : suite(std::move(its_suite)),
        kernel(std::move(its_kernel)),
        samples(device, klaunch::stream::wrap(device, stream), labels, burst) {}
};

class callable_rounds {
 public:
  callable_rounds(std::deque<prepared_callable>& subjects, const klaunch::device& device)
      : device_(device) {
    for (const prepared_callable& each : subjects) {
      if (each.failure.empty() && !each.streams.empty()) {
        floor_stream_ = each.streams.front();
        break;
      }
    }
    for (const suite_plan& plan : suite_plans) {
      for (prepared_callable& each : subjects) add(plan, &each);
      add(plan, nullptr);
    }
  }

  run_record run(const request& wanted, run_hooks hooks) {
    schedule plan;
    plan.rounds = wanted.rounds;
    if (wanted.duration) share_time(scheduled_, *wanted.duration / wanted.rounds);
    plan.time_limit =
        time_limit_for_each * wanted.callables.size() + wanted.duration.value_or(seconds(0));
    hooks.interleave = [this](const auto& places) { return sample_together(places); };
    return run_rounds(scheduled_, plan, hooks);
  }

 private:
  void add(const suite_plan& plan, prepared_callable* subject) {
    const bool has_stream = subject != nullptr && !subject->streams.empty();
    const auto make = [&plan, subject](const launch_site& site, const point&) {
      return plan.make(site, subject);
    };
    kernel_in_suite& at = kernels_.emplace_back(
        suite_entry{plan.name, traffic::bursts, {}, make},
        subject == nullptr ? floor_ : kernel_of(*subject, plan.make == make_device), device_,
        has_stream ? subject->streams.front() : floor_stream_, labels_,
        subject == nullptr ? burst_kernels : plan.burst(*subject));
    for (std::size_t path = 0; path < at.kernel.paths.size(); ++path) {
      const case_id which{&at.suite, &at.kernel, path};
      // The floor keeps its name.
      const bool is_taken =
          at.kernel.name == floor_.name && at.kernel.paths[path].name == floor_.paths[0].name;
      if (subject == nullptr || !is_taken) add_case(at.samples, which, plan.time, subject);
    }
  }

  void add_case(sampler& samples, const case_id& which, seconds time, prepared_callable* subject) {
    const auto visit = [&samples, which, subject, visits = std::size_t{0}]() mutable {
      if (subject != nullptr) {
        subject->use([](callable&) {});
        const std::string why =
            why_left_out(*subject, which.suite->name, which.kernel->paths[which.path].name);
        if (!why.empty()) throw skip(why);
      }
      return samples.visit(which, visits++);
    };
    const auto is_interleaved = [&samples, which] {
      return samples.site().burst >= shortest_shared_burst && samples.is_interleaved(which);
    };
    if (subject != nullptr) {
      (is_callable_itself(which) ? subject->own_cases : subject->substitute_cases)
          .push_back(scheduled_.size());
    }
    scheduled_.push_back({which.name(), which.suite->name, visit, time, is_interleaved});
    cases_.emplace_back(&samples, which);
  }

  std::vector<sample> sample_together(const std::vector<std::size_t>& places) {
    std::vector<double> callables_ns;
    for (const std::size_t place : places) {
      if (is_callable_itself(cases_[place].second))
        callables_ns.push_back(sum_of_samples_ns_[place]);
    }
    std::vector<sample> taken =
        take_in_parts(parts_for(callables_ns), [&] { return take_turns(places); });
    for (std::size_t i = 0; i < places.size(); ++i)
      sum_of_samples_ns_[places[i]] += taken[i].real_ns;
    return taken;
  }

  std::vector<sample> take_turns(const std::vector<std::size_t>& places) {
    std::vector<launcher*> paths;
    std::size_t burst = burst_kernels;
    for (const std::size_t place : places) {
      const auto& [samples, which] = cases_[place];
      paths.push_back(&samples->ready(which));
      burst = std::min(burst, samples->site().burst);
    }
    const auto stream = klaunch::stream::wrap(device_, floor_stream_);
    interleaved taken = interleave(paths, {device_, stream, burst}, order_, slices);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto& [samples, which] = cases_[places[i]];
      samples->check_output(which, taken.launches_by_path[i]);
    }
    return std::move(taken.samples);
  }

  const klaunch::device& device_;
  phase_labels labels_;
  kernel_entry floor_ = floor_kernel();
  /// A callable's, since a stream's placement moves its GPU times.
  CUstream floor_stream_ = CU_STREAM_LEGACY;
  std::deque<kernel_in_suite> kernels_;
  std::vector<scheduled_case> scheduled_;
  std::vector<std::pair<sampler*, case_id>> cases_;
  /// By place. All are zero, and so close, until the first round has been taken.
  std::map<std::size_t, double> sum_of_samples_ns_;
  std::mt19937 order_{std::random_device{}()};
};

}  // namespace

run_record run_callable_rounds(std::deque<prepared_callable>& subjects,
                               const klaunch::device& device, const request& wanted,
                               run_hooks hooks) {
  return callable_rounds(subjects, device).run(wanted, std::move(hooks));
}

}  // namespace launchbench::python
