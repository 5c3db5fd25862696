#include "bench/harness/program/program.hpp"

#include <iostream>
#include <optional>
#include <set>

#include "bench/harness/cases/cases.hpp"
#include "bench/harness/machine/anonymity.hpp"
#include "bench/harness/machine/gpu_access.hpp"
#include "bench/harness/machine/optional_json.hpp"
#include "bench/harness/output/exit_status.hpp"
#include "bench/harness/output/publish.hpp"
#include "bench/harness/output/result_file.hpp"
#include "bench/harness/output/run_keys.hpp"
#include "bench/harness/program/options.hpp"
#include "bench/harness/program/run_parts.hpp"
#include "bench/harness/system/interrupt.hpp"
#include "bench/harness/system/log.hpp"
#include "bench/harness/system/standard_streams.hpp"

namespace launchbench {
namespace {

using json = nlohmann::ordered_json;

constexpr int format_version = 1;

bool is_stock_context_key(const std::string& key) {
  static const std::set<std::string> keys{
      "caches", "cpu_scaling_enabled", "date", "executable", "load_avg", "mhz_per_cpu", "num_cpus"};
  return keys.count(key) != 0;
}

json describe_run(const measured& found, const options& chosen) {
  json context{{"launchbench_format", format_version}};
  context.update(found.machine);
  context.update({{"gpu_tick_ns", optional_json(found.gpu_tick_ns)}, {"device", chosen.device}});
  context.update(run_keys(found.run, chosen.plan.rounds, found.is_interleaved, found.pinned_cpu));
  context.update(found.conditions);
  if (!found.kernel_bursts.empty()) context["kernel_bursts"] = found.kernel_bursts;
  if (!found.kernel_notes.empty()) context["kernel_notes"] = found.kernel_notes;
  if (const auto& slowed = chosen.wanted.slowed) {
    context.update({{"slowed_path", slowed->path}, {"slowed_percent", slowed->percent}});
  }
  for (const auto& [key, value] : chosen.context) {
    if (is_stock_context_key(key) || !context.emplace(key, value).second)
      log_line("the context key '" + key + "' is taken; ignored");
  }
  return context;
}

measured with_anonymous_messages(measured found, const std::string& bus_id) {
  for (case_record& record : found.run.cases) record.reason = anonymous(record.reason, bus_id);
  for (auto& kernel : found.kernel_notes) {
    for (std::string& note : kernel.second) note = anonymous(note, bus_id);
  }
  return found;
}

exit_status conclude(const run_record& run) {
  bool any_failed = false;
  for (const case_record& record : run.cases) {
    if (record.status != case_status::failed) continue;
    log_line(record.name + ": " + record.reason);
    any_failed = true;
  }
  if (any_failed) return exit_status::finding;
  return run.end == run_end::interrupted ? exit_status::interrupted : exit_status::done;
}

exit_status measure(const std::vector<case_id>& cases, const options& chosen) {
  std::optional<result_file> file;
  if (!chosen.output.file.empty()) file.emplace(chosen.output.file, chosen.overwrite);
  const interrupt_catcher catcher;
  std::optional<host_lock> turn;
  if (!take_turn(chosen.device, turn)) return exit_status::interrupted;
  const klaunch::device device = open_device(chosen.device);
  const std::string bus_id = device.pci_bus_id();
  return measure_parts(cases, chosen, device, [&](const measured& found) {
    const run_record& run = found.run;
    if (run.end == run_end::interrupted && run.finished_rounds == 0) {
      log_line("interrupted before the first round had finished; nothing was written");
      return conclude(run);
    }
    const measured shown = chosen.identify ? found : with_anonymous_messages(found, bus_id);
    const std::string text = publish(shown.run, describe_run(shown, chosen), chosen.output);
    if (file) file->write(text);
    return conclude(run);
  });
}

exit_status run_checked(int argc, const char* const* argv, const catalog& everything) {
  fill_closed_streams();
  const std::optional<options> chosen = parse_options(argc, argv);
  if (!chosen) return exit_status::done;
  const catalog planned = plan_catalog(everything, chosen->wanted, chosen->filter);
  std::vector<case_id> cases = select_cases(planned, chosen->filter);
  leave_out(cases, chosen->suites_left_out);
  require_effect(chosen->wanted, cases);
  if (chosen->duration) share_time(cases, *chosen->duration / chosen->plan.rounds);
  if (!chosen->list) return measure(cases, *chosen);
  for (const case_id& each : cases) std::cout << each.name() << '\n';
  return exit_status::done;
}

}  // namespace

int run_program(int argc, const char* const* argv, const catalog& everything) {
  return status_of([&] { return static_cast<int>(run_checked(argc, argv, everything)); });
}

}  // namespace launchbench
