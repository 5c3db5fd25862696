// The pieces from which a study makes its design: see docs/architecture.md.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "bench/harness/cases/catalog.hpp"

namespace launchbench {

/// A kernel that is not in the catalog, made from the device and `settings`.
template <class Kernel, class Paths, class... Settings>
kernel_entry own_kernel(Paths paths, Settings... settings) {
  kernel_entry entry = detail::describe_kernel<Kernel>(paths);
  entry.make = [=](const klaunch::device& device) {
    return std::make_unique<workload_of<Kernel>>(device, settings...);
  };
  return entry;
}

/// `kernel` with only those of its paths that are named.
inline kernel_entry on_paths(kernel_entry kernel, const std::vector<std::string>& names) {
  const auto is_unnamed = [&](const path_entry& path) {
    return std::count(names.begin(), names.end(), path.name) == 0;
  };
  auto& paths = kernel.paths;
  paths.erase(std::remove_if(paths.begin(), paths.end(), is_unnamed), paths.end());
  if (kernel.check_kernel) {
    kernel.check_kernel = std::make_shared<kernel_entry>(on_paths(*kernel.check_kernel, names));
  }
  return kernel;
}

inline const path_entry& path_named(const kernel_entry& kernel, const std::string& name) {
  for (const path_entry& path : kernel.paths) {
    if (path.name == name) return path;
  }
  throw skip("this program has no path " + name);
}

template <class Suite>
design by_suite(kernel_entry kernel) {
  return {std::move(kernel), detail::make_suite<Suite>};
}

/// One `Experiment(site, point, path, extras...)` for each path.
template <class Experiment, class... Extras>
design by_experiment(const std::string& kernel, const std::vector<std::string>& paths,
                     Extras... extras) {
  design made{{kernel, nullptr, {}, false, nullptr}};
  for (const std::string& path : paths) made.kernel.paths.push_back({path, traffic::bursts, {}});
  made.make_experiment = [=](const launch_site& site, const point& at, const std::string& path) {
    return std::make_unique<Experiment>(site, at, path, extras...);
  };
  return made;
}

}  // namespace launchbench
