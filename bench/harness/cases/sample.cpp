#include "bench/harness/cases/sample.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace launchbench {
namespace {

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double trimmed_mean(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto cut = static_cast<std::ptrdiff_t>((values.size() + 7) / 10);
  const auto first = values.begin() + cut;
  const auto last = values.end() - cut;
  return std::accumulate(first, last, 0.0) / static_cast<double>(last - first);
}

sample combine(const std::vector<sample>& samples, double (*centre)(std::vector<double>)) {
  std::vector<double> real_ns;
  std::vector<double> host_ns;
  std::map<std::string, std::vector<double>> figures;
  std::size_t kernels = 0;
  for (const sample& each : samples) {
    real_ns.push_back(each.real_ns);
    host_ns.push_back(each.host_ns);
    for (const auto& [name, value] : each.figures) figures[name].push_back(value);
    kernels += each.kernels;
  }
  sample middle{centre(real_ns), centre(host_ns), kernels};
  for (const auto& [name, values] : figures) middle.figures[name] = centre(values);
  return middle;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double next = values[std::min(below + 1, values.size() - 1)];
  return values[below] + (next - values[below]) * (place - static_cast<double>(below));
}

sample per_kernel(double total_ns, double host_total_ns, std::size_t kernels) {
  const auto count = static_cast<double>(kernels);
  return {total_ns / count, host_total_ns / count, kernels};
}

sample median_of(const std::vector<sample>& samples) { return combine(samples, median); }

sample trimmed_mean_of(const std::vector<sample>& samples) {
  return combine(samples, trimmed_mean);
}

}  // namespace launchbench
