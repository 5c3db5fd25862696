#include "bench/harness/sample.hpp"

#include <algorithm>

namespace launchbench {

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

sample median_of(const std::vector<sample>& samples) {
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
  sample middle{quantile(real_ns, 0.5), quantile(host_ns, 0.5), kernels};
  for (const auto& [name, values] : figures) middle.figures[name] = quantile(values, 0.5);
  return middle;
}

}  // namespace launchbench
