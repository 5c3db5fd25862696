#include "bench/harness/station.hpp"

#include <optional>

namespace launchbench {

using klaunch::nvtx::range;

sample station::visit(const case_id& which) {
  // Chevrons and runtime calls launch into the current context.
  const klaunch::context_scope current(device_);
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

void station::claim_gpu() {
  // Any kernel will do, and a gate with no time-out is one that ends at once.
  if (!claim_) claim_.emplace(site_, std::chrono::nanoseconds(0));
  static_cast<void>(claim_->hold_while([] {}));
}

sample station::checked_sample(const case_id& which) {
  if (which.suite->make_experiment) return experiment_of(which).take();
  std::optional<range> phase(labels_.set_up);
  const auto [taken, sent] = run(which, [&](const auto& next) { phase.emplace(next); });
  phase.emplace(labels_.check);
  check_output(which, sent);
  if (which.kernel->witness) {
    const case_id witness{which.suite, which.kernel->witness.get(), which.path};
    check_output(witness, run(witness, [](const auto& /*phase*/) {}).second);
  }
  return taken;
}

std::pair<sample, std::size_t> station::run(const case_id& which, const phase_change& enter) {
  suite& question = suite_of(which);
  launcher& path = launcher_of(which);
  workload_of(which).reset(stream_);
  feeder launches(path, stream_);
  enter(labels_.warm_up);
  question.warm_up(launches);
  enter(labels_.timed);
  const sample taken = question.measure(launches);
  return {taken, launches.sent()};
}

void station::check_output(const case_id& which, std::size_t launches) {
  require_valid(which.kernel->name, workload_of(which).mismatch(stream_, launches));
}

suite& station::suite_of(const case_id& which) {
  auto& slot = suites_[which.suite];
  if (!slot) slot = which.suite->make(site_, which.suite->at);
  return *slot;
}

workload& station::workload_of(const case_id& which) {
  auto& slot = workloads_[which.kernel];
  if (!slot) slot = which.kernel->make(device_);
  return *slot;
}

launcher& station::launcher_of(const case_id& which) {
  const path_entry& path = which.kernel->paths[which.path];
  auto& slot = launchers_[{which.suite, &path}];
  if (!slot) slot = path.make(workload_of(which), site_, suite_of(which).pace());
  return *slot;
}

experiment& station::experiment_of(const case_id& which) {
  const path_entry& path = which.kernel->paths[which.path];
  auto& slot = experiments_[&path];
  if (!slot) slot = which.suite->make_experiment(site_, which.suite->at, path.name);
  return *slot;
}

}  // namespace launchbench
