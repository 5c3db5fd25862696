#include "bench/harness/legs.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "bench/harness/conditions.hpp"
#include "bench/harness/interrupt.hpp"
#include "bench/harness/machine.hpp"
#include "bench/harness/pinning.hpp"
#include "bench/harness/program.hpp"
#include "bench/harness/rig.hpp"
#include "bench/harness/say.hpp"
#include "bench/harness/watchdog.hpp"

namespace launchbench {
namespace {

constexpr seconds guest_time_out{30};

using leg = std::vector<case_id>;
using reporter = std::function<exit_status(const measured&)>;

const guest* guest_of(const leg& cases) { return cases.front().kernel->as_guest.get(); }

std::vector<leg> legs_of(const std::vector<case_id>& cases) {
  std::vector<leg> legs;
  for (const case_id& each : cases) {
    const auto its = std::find_if(legs.begin(), legs.end(), [&](const leg& other) {
      return guest_of(other) == each.kernel->as_guest.get();
    });
    (its == legs.end() ? legs.emplace_back() : *its).push_back(each);
  }
  return legs;
}

run_record unmeasured(const leg& cases, const std::string& reason) {
  run_record run;
  for (const case_id& each : cases)
    run.cases.push_back({each.name(), case_status::skipped, reason, {}});
  return run;
}

/// One error, and not one for each of the kernel's cases.
run_record failed_trial(const leg& cases, const std::string& reason, run_end end) {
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

/// A tool that shows ranges needs one for each case, which woven cases cannot have.
bool is_traced() { return is_profiled() || std::getenv("NVTX_INJECTION64_PATH") != nullptr; }

class leg_runner {
 public:
  leg_runner(const std::vector<case_id>& cases, const options& chosen,
             const klaunch::device& device, const reporter& report)
      : legs_(legs_of(cases)),
        chosen_(chosen),
        device_(device),
        report_(report),
        time_out_(chosen.time_out.value_or(guest_time_out)) {
    if (chosen.time_out || guest_of(legs_.front()) != nullptr) watchdog_.emplace(time_out_);
  }

  exit_status run() {
    const klaunch::context_scope current(device_);
    for (const leg& cases : legs_) {
      if (const guest* kernel = guest_of(cases)) kernel->admit({device_, klaunch::stream(device_)});
    }
    // Now too, since a GPU that is stuck may not answer.
    if (watchdog_) found_.machine = describe_machine(device_, chosen_.identify);
    if (chosen_.pin) found_.pinned_cpu = pin_thread(chosen_.cpu, device_.pci_bus_id());
    found_.is_woven = !chosen_.whole_bursts && !is_traced();
    conditions_ = std::make_unique<conditions>(device_.pci_bus_id());
    while (finished_legs_ < legs_.size() && can_go_on()) add(run_leg(legs_[finished_legs_]));
    return finish();
  }

 private:
  [[nodiscard]] bool can_go_on() const {
    return found_.run.end == run_end::complete || found_.run.end == run_end::time_limit;
  }

  run_record run_leg(const leg& cases) {
    trial found;
    if (const guest* kernel = guest_of(cases)) {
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
    rig bench(device_, found.burst);
    run_hooks hooks;
    hooks.pause = [&] { conditions_->look(); };
    hooks.interrupted = interrupted;
    hooks.progress = [&](std::size_t finished) { show_progress(finished); };
    hooks.watch = [&](const auto& visit, const auto& abandon) { watch(visit, abandon); };
    if (found_.is_woven)
      hooks.weave = [&](const auto& places) { return bench.weave(cases, places); };
    return run_rounds(bench.schedule_cases(cases), plan_of(cases), hooks);
  }

  [[nodiscard]] schedule plan_of(const leg& cases) const {
    schedule plan = chosen_.plan;
    // One sample of each of a long kernel's cases can outlast a round's share many times over.
    if (guest_of(cases) != nullptr && chosen_.duration && !chosen_.has_rounds && !plan.time_limit)
      plan.time_limit = 2 * *chosen_.duration / legs_.size();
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
    std::cerr << "round " + std::to_string(finished_legs_ * rounds + finished) + "/" +
                     std::to_string(legs_.size() * rounds) + "\n";
  }

  void add(const run_record& next) {
    run_record& all = found_.run;
    all.cases.insert(all.cases.end(), next.cases.begin(), next.cases.end());
    all.elapsed += next.elapsed;
    if (next.end != run_end::complete) all.end = next.end;
    const std::size_t rounds = next.finished_rounds;
    if (rounds != 0 && (all.finished_rounds == 0 || rounds < all.finished_rounds))
      all.finished_rounds = rounds;
    ++finished_legs_;
  }

  exit_status finish() {
    while (finished_legs_ < legs_.size())
      add(unmeasured(legs_[finished_legs_], "the run ended before this kernel's turn"));
    found_.conditions = conditions_->report();
    if (found_.run.end == run_end::time_out) {
      // It is read for the calling thread, which is then the watchdog's.
      found_.conditions["core_lost_share"] = nullptr;
    } else {
      found_.machine = describe_machine(device_, chosen_.identify);
    }
    return report_(found_);
  }

  std::vector<leg> legs_;
  const options& chosen_;
  const klaunch::device& device_;
  const reporter& report_;
  seconds time_out_;
  std::optional<watchdog> watchdog_;
  std::unique_ptr<conditions> conditions_;
  measured found_;
  std::size_t finished_legs_ = 0;
};

}  // namespace

exit_status run_legs(const std::vector<case_id>& cases, const options& chosen,
                     const klaunch::device& device, const reporter& report) {
  return leg_runner(cases, chosen, device, report).run();
}

}  // namespace launchbench
