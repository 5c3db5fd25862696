#include "bench/harness/program.hpp"

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>
#include <system_error>
#include <thread>

#include "bench/harness/cases.hpp"
#include "bench/harness/conditions.hpp"
#include "bench/harness/gpu_lock.hpp"
#include "bench/harness/interrupt.hpp"
#include "bench/harness/machine.hpp"
#include "bench/harness/options.hpp"
#include "bench/harness/or_null.hpp"
#include "bench/harness/pinning.hpp"
#include "bench/harness/publish.hpp"
#include "bench/harness/result_file.hpp"
#include "bench/harness/rig.hpp"

namespace launchbench {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;

void say(std::string line) {
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::cerr << "launchbench: " + line + "\n";
}

klaunch::device open_device(int ordinal) {
  try {
    auto device = klaunch::device::get(ordinal);
    klaunch::require(klaunch::features::runtime, device);
    return device;
  } catch (const klaunch::error& cause) {
    if (cause.code() == CUDA_ERROR_INVALID_DEVICE) throw usage_error(cause.what());
    throw klaunch::no_gpu_error(cause);
  }
}

/// False if the wait was interrupted.
bool take_turn(int ordinal, std::optional<gpu_lock>& turn) {
  const std::optional<std::string> bus_id = bus_id_of(ordinal);
  if (!bus_id) return true;  // open_device says what is wrong.
  try {
    turn.emplace(*bus_id);
    if (turn->try_lock()) return true;
    say("waiting for another run on this GPU to finish");
    while (!turn->try_lock()) {
      if (interrupted()) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  } catch (const std::system_error& cause) {
    say(std::string("runs on this GPU will not take turns: ") + cause.what());
  }
  return true;
}

const char* name_of(run_end end) {
  switch (end) {
    case run_end::time_limit:
      return "time_limit";
    case run_end::interrupted:
      return "interrupted";
    case run_end::gpu_fault:
      return "gpu_fault";
    case run_end::complete:
      break;
  }
  return "complete";
}

bool is_stock_context_key(const std::string& key) {
  static const std::set<std::string> keys{
      "caches", "cpu_scaling_enabled", "date", "executable", "load_avg", "mhz_per_cpu", "num_cpus"};
  return keys.count(key) != 0;
}

json describe_run(const run_record& run, const options& chosen, const klaunch::device& device,
                  std::optional<int> pinned_cpu, const json& conditions) {
  json context{{"launchbench_format", format_version}};
  context.update(describe_machine(device, chosen.identify));
  context.update({{"device", chosen.device},
                  {"burst_kernels", burst_kernels},
                  {"pinned_cpu", or_null(pinned_cpu)},
                  {"rounds_planned", chosen.plan.rounds},
                  {"rounds_finished", run.finished_rounds},
                  {"run_end", name_of(run.end)},
                  {"measuring_seconds", run.elapsed.count()}});
  context.update(conditions);
  if (const auto& slowed = chosen.wanted.slowed) {
    context.update({{"slowed_path", slowed->path}, {"slowed_percent", slowed->percent}});
  }
  for (const auto& [key, value] : chosen.context) {
    if (is_stock_context_key(key) || !context.emplace(key, value).second)
      say("the context key '" + key + "' is taken; ignored");
  }
  return context;
}

exit_status conclude(const run_record& run) {
  bool any_failed = false;
  for (const case_record& record : run.cases) {
    if (record.status != case_status::failed) continue;
    say(record.name + ": " + record.reason);
    any_failed = true;
  }
  if (any_failed) return exit_status::finding;
  return run.end == run_end::interrupted ? exit_status::interrupted : exit_status::done;
}

exit_status measure(const std::vector<case_id>& cases, const options& chosen) {
  std::optional<result_file> file;
  if (!chosen.out.empty()) file.emplace(chosen.out, chosen.overwrite);
  catch_interrupts();
  // Before the context exists, whose creation would disturb the run that is under way.
  std::optional<gpu_lock> turn;
  if (!take_turn(chosen.device, turn)) return exit_status::interrupted;
  const klaunch::device device = open_device(chosen.device);
  rig bench(device);
  std::optional<int> pinned_cpu;
  if (chosen.pin) pinned_cpu = pin_thread(chosen.cpu, device.pci_bus_id());

  conditions watch(device.pci_bus_id());
  run_hooks hooks;
  hooks.pause = [&] { watch.look(); };
  hooks.interrupted = interrupted;
  hooks.progress = [&](std::size_t finished) {
    if (!chosen.progress) return;
    std::cerr << "round " + std::to_string(finished) + "/" + std::to_string(chosen.plan.rounds) +
                     "\n";
  };
  const run_record run = run_rounds(bench.schedule_cases(cases), chosen.plan, hooks);

  if (run.end == run_end::interrupted && run.finished_rounds == 0) {
    say("interrupted before the first round had finished; nothing was written");
    return conclude(run);
  }
  const std::string text =
      publish(run, describe_run(run, chosen, device, pinned_cpu, watch.report()), chosen);
  if (file) file->write(text);
  return conclude(run);
}

exit_status run_checked(int argc, const char* const* argv, const catalog& everything) {
  const std::optional<options> chosen = parse_options(argc, argv);
  if (!chosen) return exit_status::done;
  const catalog laid_out = lay_out(everything, chosen->wanted, chosen->filter);
  std::vector<case_id> cases = select_cases(laid_out, chosen->filter);
  leave_out(cases, chosen->suites_left_out);
  require_effect(chosen->wanted, cases);
  if (chosen->duration) share_time(cases, *chosen->duration / chosen->plan.rounds);
  if (!chosen->list) return measure(cases, *chosen);
  for (const case_id& each : cases) std::cout << each.name() << '\n';
  return exit_status::done;
}

}  // namespace

int run_program(int argc, const char* const* argv, const catalog& everything) {
  exit_status status = exit_status::finding;
  try {
    status = run_checked(argc, argv, everything);
  } catch (const usage_error& cause) {
    say(cause.what());
    status = exit_status::bad_usage;
  } catch (const klaunch::no_gpu_error& cause) {
    say(std::string("no usable GPU: ") + cause.what());
    status = exit_status::no_gpu;
  } catch (const std::exception& cause) {
    say(cause.what());
  }
  return static_cast<int>(status);
}

}  // namespace launchbench
