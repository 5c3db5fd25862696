#include "bench/harness/rig.hpp"

#include <optional>

namespace launchbench {

using klaunch::nvtx::range;

rig::rig(klaunch::device device) : device_(std::move(device)) {}

std::vector<scheduled_case> rig::schedule_cases(const std::vector<case_id>& cases) {
  std::vector<scheduled_case> scheduled;
  scheduled.reserve(cases.size());
  for (const case_id& which : cases) {
    const auto visit_in_range = [this, which, label = ranges_.make_label(which.name())] {
      const range whole_case(label);
      return visit(which);
    };
    scheduled.push_back({which.name(), which.comparison(), visit_in_range, which.time_per_round});
  }
  return scheduled;
}

sample rig::visit(const case_id& which) {
  try {
    return checked_sample(which);
  } catch (const klaunch::unsupported_error& lack) {
    throw skip(lack.explanation());
  } catch (const std::exception&) {
    // Drains what the case left queued. A fault sticks to the context, and so fails this too.
    try {
      stream_.synchronize();
    } catch (const klaunch::error& fault) {
      throw gpu_fault(fault.what());
    }
    throw;
  }
}

sample rig::checked_sample(const case_id& which) {
  if (which.suite->make_experiment) return experiment_of(which).take();
  std::optional<range> phase(set_up_);
  const auto [taken, sent] = run(which, [&](const auto& next) { phase.emplace(next); });
  phase.emplace(check_);
  check_output(which, sent);
  if (which.kernel->witness) {
    const case_id witness{which.suite, which.kernel->witness.get(), which.path};
    check_output(witness, run(witness, [](const auto& /*phase*/) {}).second);
  }
  return taken;
}

std::pair<sample, std::size_t> rig::run(const case_id& which, const phase_change& enter) {
  suite& question = suite_of(which);
  launcher& path = launcher_of(which);
  workload_of(which).reset(stream_);
  feeder launches(path, stream_);
  enter(warm_up_);
  question.warm_up(launches);
  enter(timed_);
  const sample taken = question.measure(launches);
  return {taken, launches.sent()};
}

void rig::check_output(const case_id& which, std::size_t launches) {
  require_valid(which.kernel->name, workload_of(which).mismatch(stream_, launches));
}

suite& rig::suite_of(const case_id& which) {
  auto& slot = suites_[which.suite];
  if (!slot) slot = which.suite->make(site_, which.suite->at);
  return *slot;
}

workload& rig::workload_of(const case_id& which) {
  auto& slot = workloads_[which.kernel];
  if (!slot) slot = which.kernel->make(device_);
  return *slot;
}

launcher& rig::launcher_of(const case_id& which) {
  const path_entry& path = which.kernel->paths[which.path];
  auto& slot = launchers_[{which.suite, &path}];
  if (!slot) slot = path.make(workload_of(which), site_, suite_of(which).pace());
  return *slot;
}

experiment& rig::experiment_of(const case_id& which) {
  const path_entry& path = which.kernel->paths[which.path];
  auto& slot = experiments_[&path];
  if (!slot) slot = which.suite->make_experiment(site_, which.suite->at, path.name);
  return *slot;
}

}  // namespace launchbench
