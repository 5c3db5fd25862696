#include "bench/python/answer.hpp"

#include "bench/harness/machine/anonymity.hpp"

namespace launchbench::python {
namespace {

using json = nlohmann::ordered_json;

json calls_of(const prepared_callable& subject) {
  json calls{{"kernels", nullptr}, {"copies", nullptr},  {"fills", nullptr},
             {"graphs", nullptr},  {"streams", nullptr}, {"blocks", nullptr}};
  if (const auto& counts = subject.per_call) {
    calls.update({{"kernels", counts->kernels},
                  {"copies", counts->copies},
                  {"fills", counts->fills},
                  {"graphs", counts->graphs}});
  }
  if (subject.graph_kernels) calls["graph_kernels"] = *subject.graph_kernels;
  if (!subject.streams.empty() || subject.launches_nothing())
    calls["streams"] = subject.streams.size();
  if (subject.blocks != blocking::none)
    calls["blocks"] = subject.blocks == blocking::waits ? "waits" : "queue";
  return calls;
}

/// A callable that has failed once has no figure that can be trusted, in any suite.
std::vector<case_record> cases_in_view_of_failures(const measured_callables& found) {
  std::vector<case_record> cases = found.run.cases;
  for (const prepared_callable& each : found.subjects) {
    if (each.failure.empty()) continue;
    for (const std::size_t i : each.own_cases)
      cases[i] = {cases[i].name, case_status::failed, each.failure, {}};
    for (const std::size_t i : each.substitute_cases)
      cases[i] = {cases[i].name, case_status::skipped, "the callable has failed", {}};
  }
  return cases;
}

json case_of(const case_record& record, const std::string& bus_id) {
  json rounds = json::array();
  for (const sample& each : record.rounds) {
    rounds.push_back({{"real_ns", each.real_ns},
                      {"host_ns", each.host_ns},
                      {"calls", each.kernels},
                      {"figures", each.figures}});
  }
  return {{"name", record.name},
          {"has_failed", record.status == case_status::failed},
          {"reason", anonymous(record.reason, bus_id)},
          {"rounds", rounds}};
}

}  // namespace

json answer_of(const measured_callables& found) {
  json answer{{"context", found.context}, {"cases", json::array()}, {"failures", json::object()}};
  json& context = answer["context"];
  for (const prepared_callable& each : found.subjects) {
    const std::string& name = each.given.name;
    if (!each.notes.empty()) context["kernel_notes"][name] = each.notes;
    if (!each.failure.empty()) {
      answer["failures"][name] = each.failure;
      continue;
    }
    context["kernel_bursts"][name] = each.burst;
    context["python_calls"][name] = calls_of(each);
  }
  for (const case_record& record : cases_in_view_of_failures(found))
    answer["cases"].push_back(case_of(record, found.gpu_pci_bus_id));
  return answer;
}

}  // namespace launchbench::python
