#include "bench/harness/program/run_parts.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <sstream>

#include "bench/harness/machine/conditions.hpp"
#include "bench/harness/machine/machine.hpp"
#include "bench/harness/output/exit_status.hpp"
#include "bench/harness/sampling/gpu_clock.hpp"
#include "bench/harness/sampling/sampler_pool.hpp"
#include "bench/harness/sampling/watchdog.hpp"
#include "bench/harness/system/interrupt.hpp"
#include "bench/harness/system/log.hpp"
#include "bench/harness/system/pinning.hpp"

namespace launchbench {
namespace {

constexpr seconds user_kernel_time_out{30};

using run_part = std::vector<case_id>;
using reporter = std::function<exit_status(const measured&)>;

const user_kernel* user_kernel_of(const run_part& cases) {
  return cases.front().kernel->from_user.get();
}

std::vector<run_part> parts_of(const std::vector<case_id>& cases) {
  std::vector<run_part> parts;
  for (const case_id& each : cases) {
    const auto its = std::find_if(parts.begin(), parts.end(), [&](const run_part& other) {
      return user_kernel_of(other) == each.kernel->from_user.get();
    });
    (its == parts.end() ? parts.emplace_back() : *its).push_back(each);
  }
  return parts;
}

run_record unmeasured(const run_part& cases, const std::string& reason) {
  run_record run;
  for (const case_id& each : cases)
    run.cases.push_back({each.name(), case_status::skipped, reason, {}});
  return run;
}

/// One error, and not one for each of the kernel's cases.
run_record failed_trial(const run_part& cases, const std::string& reason, run_end end) {
  run_record run = unmeasured(cases, "the kernel's first launches failed");
  run.cases.front() = {cases.front().name(),
                       case_status::failed,
                       "in the first launches of " + cases.front().kernel->name + ": " + reason,
                       {}};
  run.end = end;
  return run;
}

/// A fault sticks to the context.
bool is_broken(const klaunch::stream& stream) {
  try {
    stream.synchronize();
  } catch (const klaunch::error&) {
    return true;
  }
  return false;
}

/// A tool that shows ranges needs one for each case, which interleaved cases cannot have.
bool is_traced() { return is_profiled() || std::getenv("NVTX_INJECTION64_PATH") != nullptr; }

/// Those of our kernels whose figures rest on the GPU's timer.
std::set<std::string> timer_kernels_in(const std::vector<run_part>& parts) {
  std::set<std::string> names;
  for (const run_part& cases : parts) {
    for (const case_id& each : cases) {
      const std::string& name = each.kernel->name;
      if (!each.kernel->from_user && (name == "spin" || name == "stamp")) names.insert(name);
    }
  }
  return names;
}

class part_runner {
 public:
  part_runner(const std::vector<case_id>& cases, const options& chosen,
              const klaunch::device& device, const reporter& report)
      : parts_(parts_of(cases)),
        chosen_(chosen),
        device_(device),
        report_(report),
        time_out_(chosen.time_out.value_or(user_kernel_time_out)) {
    if (chosen.time_out || user_kernel_of(parts_.front()) != nullptr) watchdog_.emplace(time_out_);
  }

  exit_status run() {
    const klaunch::context_scope current(device_);
    for (const run_part& cases : parts_) {
      if (const user_kernel* kernel = user_kernel_of(cases))
        kernel->check({device_, klaunch::stream(device_)});
    }
    // Now too, since a GPU that is stuck may not answer.
    if (watchdog_) found_.machine = describe_machine(device_, chosen_.identify);
    if (chosen_.pin) found_.pinned_cpu = pin_thread(chosen_.cpu, device_.pci_bus_id());
    found_.is_interleaved = !chosen_.whole_bursts && !is_traced();
    conditions_ = std::make_unique<conditions>(device_.pci_bus_id());
    while (finished_parts_ < parts_.size() && can_go_on())
      add(measure_part(parts_[finished_parts_]));
    if (can_go_on() || found_.run.end == run_end::interrupted) report_tick();
    return finish();
  }

 private:
  /// After the rounds, which its stream would disturb.
  void report_tick() {
    const std::set<std::string> kernels = timer_kernels_in(parts_);
    if (kernels.empty()) return;
    try {
      const klaunch::stream stream(device_);
      klaunch::buffer<unsigned long long> scratch(device_, 1);
      found_.gpu_tick_ns = measure_tick_ns(device_, stream, scratch);
    } catch (const klaunch::error& cause) {
      log_line(std::string("the GPU timer's tick is unknown: ") + cause.what());
      return;
    }
    if (!is_coarse(*found_.gpu_tick_ns)) return;
    for (const std::string& name : kernels) {
      found_.kernel_notes[name].push_back("This GPU's timer ticks every " +
                                          std::to_string(*found_.gpu_tick_ns) +
                                          " ns, so the kernel's length can be off by that much.");
    }
  }

  [[nodiscard]] bool can_go_on() const {
    return found_.run.end == run_end::complete || found_.run.end == run_end::time_limit;
  }

  run_record measure_part(const run_part& cases) {
    trial found;
    if (const user_kernel* kernel = user_kernel_of(cases)) {
      const klaunch::stream stream(device_);
      try {
        watch([&] { found = kernel->try_out({device_, stream}); },
              [&](const auto& reason) { return failed_trial(cases, reason, run_end::time_out); });
      } catch (const std::exception& cause) {
        return failed_trial(cases, cause.what(),
                            is_broken(stream) ? run_end::gpu_fault : run_end::complete);
      }
      found_.kernel_bursts[cases.front().kernel->name] = found.burst;
      if (!found.notes.empty()) found_.kernel_notes[cases.front().kernel->name] = found.notes;
    }
    sampler_pool samplers(device_, found.burst);
    run_hooks hooks;
    hooks.pause = [&] { conditions_->look(); };
    hooks.interrupted = interrupted;
    hooks.progress = [&](std::size_t finished) { show_progress(finished); };
    hooks.watch = [&](const auto& visit, const auto& abandon) { watch(visit, abandon); };
    if (found_.is_interleaved)
      hooks.interleave = [&](const auto& places) { return samplers.interleave(cases, places); };
    return run_rounds(samplers.schedule_cases(cases), schedule_of(cases), hooks);
  }

  [[nodiscard]] schedule schedule_of(const run_part& cases) const {
    schedule plan = chosen_.plan;
    // One sample of each of a long kernel's cases can outlast a round's share many times over.
    if (user_kernel_of(cases) != nullptr && chosen_.duration && !chosen_.has_rounds &&
        !plan.time_limit)
      plan.time_limit = 2 * *chosen_.duration / parts_.size();
    return plan;
  }

  void watch(const std::function<void()>& work, const abandon_run& abandon) {
    if (!watchdog_) return work();
    watchdog_->watch(work, [&] {
      std::ostringstream reason;
      reason << "it had not ended after " << time_out_.count() << " s; --timeout allows longer";
      add(abandon(reason.str()));
      const int status = status_of([&] { return static_cast<int>(finish()); });
      std::cout.flush();
      // Destructors would wait for the kernel.
      std::_Exit(status);
    });
  }

  void show_progress(std::size_t finished) const {
    if (!chosen_.progress) return;
    const std::size_t rounds = chosen_.plan.rounds;
    std::cerr << "round " + std::to_string(finished_parts_ * rounds + finished) + "/" +
                     std::to_string(parts_.size() * rounds) + "\n";
  }

  void add(const run_record& next) {
    run_record& all = found_.run;
    all.cases.insert(all.cases.end(), next.cases.begin(), next.cases.end());
    all.elapsed += next.elapsed;
    if (next.end != run_end::complete) all.end = next.end;
    const std::size_t rounds = next.finished_rounds;
    if (rounds != 0 && (all.finished_rounds == 0 || rounds < all.finished_rounds))
      all.finished_rounds = rounds;
    ++finished_parts_;
  }

  exit_status finish() {
    while (finished_parts_ < parts_.size())
      add(unmeasured(parts_[finished_parts_], "the run ended before this kernel's turn"));
    found_.conditions = conditions_->report();
    if (found_.run.end == run_end::time_out) {
      // It is read for the calling thread, which is then the watchdog's.
      found_.conditions["core_lost_share"] = nullptr;
    } else {
      found_.machine = describe_machine(device_, chosen_.identify);
    }
    return report_(found_);
  }

  std::vector<run_part> parts_;
  const options& chosen_;
  const klaunch::device& device_;
  const reporter& report_;
  seconds time_out_;
  std::optional<watchdog> watchdog_;
  std::unique_ptr<conditions> conditions_;
  measured found_;
  unpin_guard unpin_;
  std::size_t finished_parts_ = 0;
};

}  // namespace

exit_status measure_parts(const std::vector<case_id>& cases, const options& chosen,
                          const klaunch::device& device, const reporter& report) {
  return part_runner(cases, chosen, device, report).run();
}

}  // namespace launchbench
