#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/harness/output/output_options.hpp"
#include "bench/harness/program/plan.hpp"
#include "bench/harness/sampling/rounds.hpp"

namespace launchbench {

struct options {
  int device = 0;
  bool pin = true;
  std::optional<int> cpu;
  bool identify = false;
  bool progress = false;
  bool overwrite = false;
  bool whole_bursts = false;
  /// For one sample. With none, only a user's kernels have one.
  std::optional<seconds> time_out;
  schedule plan;

  // Google Benchmark's flags, where the harness has to act on them itself.
  std::string filter;
  bool list = false;
  std::map<std::string, std::string> context;
  output_options output;

  scope wanted;
  std::vector<std::string> suites_left_out;
  /// About how long to measure. With none, each suite takes its own time.
  std::optional<seconds> duration;
  bool has_rounds = false;
};

/// Empty after it has answered --help or --version. Throws usage_error.
std::optional<options> parse_options(int argc, const char* const* argv);

}  // namespace launchbench
