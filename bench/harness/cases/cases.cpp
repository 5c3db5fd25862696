#include "bench/harness/cases/cases.hpp"

#include <algorithm>
#include <regex>
#include <string_view>

namespace launchbench {
namespace {

// Most of a run goes to the figures that people quote.
constexpr double other_kernels_share = 0.1;

// std::regex recurses on the pattern's length.
constexpr std::size_t max_filter_bytes = 16384;

/// What `filter` means if it was written as a shell's pattern.
std::string as_expression(const std::string& filter) {
  std::string expression;
  for (const char letter : filter) {
    const char before = expression.empty() ? '^' : expression.back();
    const bool is_meant = std::string_view(".()]\\").find(before) != std::string_view::npos;
    if (letter == '*' && before == '*') continue;
    if (letter == '*' && !is_meant) expression += '.';
    expression += letter == '?' && !is_meant ? '.' : letter;
  }
  return expression;
}

std::string wildcard_advice(const std::string& filter) {
  return "* and ? are not a shell's wildcards here, so write '" + as_expression(filter) + "'";
}

// Google Benchmark's rules: a POSIX extended expression, "all", or "-" in front to exclude.
class name_filter {
 public:
  explicit name_filter(const std::string& filter) : excludes_(filter.rfind('-', 0) == 0) {
    if (filter.size() > max_filter_bytes) {
      throw usage_error("the filter is longer than the limit of " +
                        std::to_string(max_filter_bytes) + " bytes");
    }
    const std::string pattern = filter.substr(excludes_ ? 1 : 0);
    try {
      expression_.assign(pattern.empty() || filter == "all" ? "." : pattern, std::regex::extended);
    } catch (const std::regex_error& cause) {
      const bool has_wildcard =
          cause.code() == std::regex_constants::error_badrepeat || pattern.find_first_of("*?") == 0;
      throw usage_error("the filter '" + filter + "' is not a regular expression: " +
                        (has_wildcard && as_expression(filter) != filter ? wildcard_advice(filter)
                                                                         : cause.what()));
    }
  }

  [[nodiscard]] bool picks(const std::string& name) const {
    // A name copied from a result carries the suffix.
    const bool matches = std::regex_search(name, expression_) ||
                         std::regex_search(name + "/manual_time", expression_);
    return matches != excludes_;
  }

 private:
  bool excludes_;
  std::regex expression_;
};

void add_cases(const suite_entry& suite, const kernel_entry& kernel, seconds time,
               const name_filter& wanted, std::vector<case_id>& cases) {
  if (suite.sends == traffic::steps && !kernel.runs_in_steps) return;
  for (std::size_t path = 0; path < kernel.paths.size(); ++path) {
    const case_id each{&suite, &kernel, path, time};
    if (kernel.paths[path].sends == suite.sends && wanted.picks(each.name())) cases.push_back(each);
  }
}

std::vector<case_id> cases_picked(const catalog& everything, const std::string& filter) {
  const name_filter wanted(filter);
  std::vector<case_id> cases;
  for (const suite_entry& suite : everything.suites) {
    if (suite.only_kernel) {
      add_cases(suite, *suite.only_kernel, suite.at.time_per_round, wanted, cases);
      continue;
    }
    for (const kernel_entry& kernel : everything.kernels) {
      const bool is_quoted = kernel.from_user || &kernel == &everything.kernels.front();
      const double share = is_quoted ? 1 : other_kernels_share;
      add_cases(suite, kernel, suite.at.time_per_round * share, wanted, cases);
    }
  }
  return cases;
}

}  // namespace

std::string case_id::name() const {
  return suite->name + "/" + kernel->paths[path].name + "/" + kernel->name + suite->at.text();
}

std::string case_id::comparison() const {
  return suite->name + "/" + kernel->name + suite->at.text();
}

std::vector<case_id> select_cases(const catalog& everything, const std::string& filter) {
  std::vector<case_id> cases = cases_picked(everything, filter);
  if (cases.empty()) {
    if (!cases_picked(everything, as_expression(filter)).empty())
      throw usage_error("the filter '" + filter + "' matches no case: " + wildcard_advice(filter));
    throw usage_error("the filter '" + filter +
                      "' matches no case; names look like enqueue/kernel_get/count, and a study "
                      "runs only with --full or if the filter names it");
  }
  return cases;
}

void leave_out(std::vector<case_id>& cases, const std::vector<std::string>& suites) {
  const auto is_left_out = [&](const case_id& each) {
    return std::find(suites.begin(), suites.end(), each.suite->name) != suites.end();
  };
  const std::string first = cases.front().suite->name;
  cases.erase(std::remove_if(cases.begin(), cases.end(), is_left_out), cases.end());
  if (cases.empty()) {
    throw usage_error("the filter picks only suites that are left out, such as " + first);
  }
}

}  // namespace launchbench
