#include "bench/harness/output/publish.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <memory>
#include <sstream>
#include <vector>

#include "bench/harness/output/reporters.hpp"

namespace launchbench {
namespace {

using json = nlohmann::ordered_json;

// Google Benchmark's JSON writer passes control characters and stray bytes through unescaped.
std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

template <class State>
auto report_skip(State& state, const std::string& reason, int /*preferred*/)
    -> decltype(state.SkipWithMessage(reason)) {
  state.SkipWithMessage(reason);
}

template <class State>
void report_skip(State& state, const std::string& reason, long /*before 1.8*/) {
  state.SkipWithError((std::string(skip_prefix) + reason).c_str());
}

void replay(benchmark::State& state, const case_record& record, std::size_t round) {
  const std::string reason = printable(record.reason);
  if (record.status == case_status::skipped) report_skip(state, reason, 0);
  if (record.status == case_status::failed) state.SkipWithError(reason.c_str());
  while (state.KeepRunning()) {
    const sample& taken = record.rounds.at(round);
    state.SetIterationTime(taken.real_ns * 1e-9);
    state.counters[round_counter] = static_cast<double>(round);
    state.counters[kernels_counter] = static_cast<double>(taken.kernels);
    state.counters[host_counter] = taken.host_ns;
    for (const auto& [name, value] : taken.figures) state.counters[name] = value;
  }
}

void register_case(const case_record& record) {
  const auto next_round = std::make_shared<std::size_t>(0);
  benchmark::RegisterBenchmark(
      record.name.c_str(),
      [&record, next_round](benchmark::State& state) { replay(state, record, (*next_round)++); })
      ->UseManualTime()
      ->Iterations(1)
      // A skip or an error is one row: mixed with samples, it can crash the statistics.
      ->Repetitions(std::max(1, static_cast<int>(record.rounds.size())));
}

void initialise(const output_options& chosen) {
  // A bare program name, since a path may hold the user's name. The last three settle what the
  // environment might otherwise set; file reporters are only called when there is a file.
  std::vector<std::string> flags{
      "launchbench-run", "--benchmark_format=" + chosen.display_format,
      "--benchmark_list_tests=false", "--benchmark_min_warmup_time=0",
      chosen.file.empty() ? "--benchmark_out=" : "--benchmark_out=/dev/null"};
  if (chosen.display_format == "console") flags.emplace_back("--benchmark_display_aggregates_only");
  flags.insert(flags.end(), chosen.forwarded.begin(), chosen.forwarded.end());

  // Google Benchmark keeps a pointer to the program's name.
  static std::vector<std::string> kept;
  kept = std::move(flags);
  std::vector<char*> argv;
  argv.reserve(kept.size());
  for (std::string& flag : kept) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
}

std::unique_ptr<benchmark::BenchmarkReporter> file_reporter(const std::string& format,
                                                            const json& context) {
  if (format == "json") return std::make_unique<json_reporter>(context);
  if (format == "console") {
    return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
  }
  BENCHMARK_DISABLE_DEPRECATED_WARNING
  return std::make_unique<benchmark::CSVReporter>();
  BENCHMARK_RESTORE_DEPRECATED_WARNING
}

}  // namespace

std::string publish(const run_record& run, const json& context, const output_options& chosen) {
  initialise(chosen);
  if (chosen.display_format != "json" || chosen.file_format != "json") {
    for (const auto& each : context.items()) {
      const json& value = each.value();
      benchmark::AddCustomContext(
          printable(each.key()),
          printable(value.is_string() ? value.get<std::string>()
                                      : value.dump(-1, ' ', true, json::error_handler_t::replace)));
    }
  }
  for (const case_record& record : run.cases) register_case(record);

  json_reporter json_display(context);
  measured_rows display(
      chosen.display_format == "json" ? json_display : *benchmark::CreateDefaultDisplayReporter());
  std::ostringstream file_text;
  const auto format = file_reporter(chosen.file_format, context);
  format->SetOutputStream(&file_text);
  format->SetErrorStream(&file_text);
  measured_rows file(*format);
  benchmark::RunSpecifiedBenchmarks(&display, chosen.file.empty() ? nullptr : &file, ".");
  return file_text.str();
}

}  // namespace launchbench
