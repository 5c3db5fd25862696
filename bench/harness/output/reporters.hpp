// Google Benchmark reporters for rounds that the harness has measured.
#pragma once

#include <benchmark/benchmark.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

namespace launchbench {

// Counters that carry a sample through Google Benchmark's statistics. `kernels` is not reported.
inline constexpr const char* round_counter = "round";
inline constexpr const char* kernels_counter = "kernels";
inline constexpr const char* host_counter = "host_ns";

/// Before 1.8, Google Benchmark has no skips. They travel as errors that start with this.
inline constexpr std::string_view skip_prefix = "skipped: ";

/// Passes rows on with the measured iterations and host time, in place of the replay's own.
class measured_rows final : public benchmark::BenchmarkReporter {
 public:
  explicit measured_rows(benchmark::BenchmarkReporter& next) : next_(next) {}

  bool ReportContext(const Context& context) override { return next_.ReportContext(context); }
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  benchmark::BenchmarkReporter& next_;
  std::vector<Run> rows_;
};

/// Google Benchmark's JSON with a typed context, no host name, and one form of skip in all
/// versions.
class json_reporter final : public benchmark::BenchmarkReporter {
 public:
  explicit json_reporter(nlohmann::ordered_json context);

  bool ReportContext(const Context& context) override { return stock_.ReportContext(context); }
  void ReportRuns(const std::vector<Run>& runs) override { stock_.ReportRuns(runs); }
  void Finalize() override;

 private:
  nlohmann::ordered_json context_;
  std::stringstream stock_text_;
  benchmark::JSONReporter stock_;
};

}  // namespace launchbench
