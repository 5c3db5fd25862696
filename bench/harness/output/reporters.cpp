#include "bench/harness/output/reporters.hpp"

#include <cmath>
#include <utility>

namespace launchbench {
namespace {

using json = nlohmann::ordered_json;
using benchmark_run = benchmark::BenchmarkReporter::Run;

void restore_measured_values(benchmark_run& run) {
  // Names must not depend on the number of rounds, or two runs could not be compared.
  run.run_name.iterations.clear();
  run.run_name.repetitions.clear();
  if (run.counters.count(host_counter) == 0) return;

  if (run.run_type == benchmark_run::RT_Iteration) {
    const double kernels = run.counters.at(kernels_counter);
    run.iterations = static_cast<benchmark::IterationCount>(kernels);
    run.real_accumulated_time *= kernels;
  } else {
    run.counters.erase(round_counter);
  }
  // Reporters divide times by the iterations, but not the ratios in a _cv row.
  const bool is_ratio = run.aggregate_unit == benchmark::kPercentage;
  run.cpu_accumulated_time =
      run.counters.at(host_counter) * (is_ratio ? 1.0 : 1e-9 * static_cast<double>(run.iterations));
  run.counters.erase(kernels_counter);
  // The _cv of a figure that is always 0 is nan, which strict JSON cannot hold.
  for (auto each = run.counters.begin(); each != run.counters.end();) {
    each = std::isfinite(each->second.value) ? std::next(each) : run.counters.erase(each);
  }
}

void normalise(json& row) {
  if (row.contains(round_counter)) row[round_counter] = row[round_counter].get<std::int64_t>();
  const std::string message = row.value("error_message", "");
  if (message.rfind(skip_prefix, 0) != 0) return;
  row.erase("error_occurred");
  row.erase("error_message");
  row["skipped"] = true;
  row["skip_message"] = message.substr(skip_prefix.size());
}

std::string text_of(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

}  // namespace

void measured_rows::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) restore_measured_values(rows_.emplace_back(run));
}

void measured_rows::Finalize() {
  // All at once: the CSV reporter takes its columns from its first batch, and aborts on a new one.
  next_.ReportRuns(rows_);
  next_.Finalize();
}

json_reporter::json_reporter(json context) : context_(std::move(context)) {
  stock_.SetOutputStream(&stock_text_);
}

void json_reporter::Finalize() {
  stock_.Finalize();
  json document = json::parse(stock_text_);
  json& context = document["context"];
  context.erase("host_name");
  // It describes the library's build, and the library times nothing here: see build_type.
  context.erase("library_build_type");
  for (const auto& each : context_.items()) context.erase(each.key());
  context.update(context_);

  // One row a line: a third of the size of indented JSON, and easy to grep.
  std::ostream& out = GetOutputStream();
  out << "{\n\"context\": " << text_of(context, 2) << ",\n\"benchmarks\": [";
  const char* separator = "\n";
  for (json& row : document["benchmarks"]) {
    normalise(row);
    out << std::exchange(separator, ",\n") << text_of(row, -1);
  }
  out << "\n]\n}\n";
}

}  // namespace launchbench
