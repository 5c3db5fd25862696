// Turns lists of suites, paths and kernels into their combinations, and erases their types.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/harness/cases/experiment.hpp"
#include "bench/harness/cases/launcher.hpp"
#include "bench/harness/cases/suite.hpp"
#include "bench/harness/cases/user_kernel.hpp"
#include "bench/harness/cases/workload.hpp"
#include "bench/harness/system/errors.hpp"

namespace launchbench {

struct path_entry {
  std::string name;
  traffic sends;
  std::function<std::unique_ptr<launcher>(workload&, const launch_site&, const cadence&)> make;
};

struct kernel_entry {
  std::string name;
  std::function<std::unique_ptr<workload>(const klaunch::device&)> make;
  std::vector<path_entry> paths;
  bool runs_in_steps;
  /// The kernel that is checked in this one's place, with the same paths; usually null.
  std::shared_ptr<const kernel_entry> check_kernel;
  /// Set for a user's kernel, which is measured in rounds of its own.
  std::shared_ptr<const user_kernel> from_user{};
};

using suite_maker = std::function<std::unique_ptr<suite>(const launch_site&, const point&)>;
using experiment_maker = std::function<std::unique_ptr<experiment>(const launch_site&, const point&,
                                                                   const std::string& path)>;

/// A suite at one of its points.
struct suite_entry {
  std::string name;
  traffic sends;
  point at;
  suite_maker make;
  std::vector<axis> axes{};
  stream_policy streams = stream_policy::shared;
  /// A study's own choice. With none, the suite runs every kernel.
  std::shared_ptr<const kernel_entry> only_kernel{};
  /// In place of `make`, for cases that do more than feed one path.
  experiment_maker make_experiment{};

  /// Branches are streams, which would slow the cases that share their context.
  [[nodiscard]] stream_policy policy() const {
    return at.value("branches", 1) > 1 ? stream_policy::own_context : streams;
  }
};

/// What a study measures at one point: each of the kernel's paths, by a suite or an experiment.
struct design {
  kernel_entry kernel;
  suite_maker make_suite{};
  experiment_maker make_experiment{};
};

/// A suite that chooses its own kernel and paths. It runs only when it is asked for.
struct study {
  std::string name;
  std::vector<axis> axes;
  std::vector<point> points;
  /// `standard` is the default kernel, with every path.
  design (*design_at)(const point& at, const kernel_entry& standard);
  stream_policy streams = stream_policy::shared;
  bool is_in_full_run = true;
};

struct catalog {
  std::vector<suite_entry> suites;
  /// The first is the default.
  std::vector<kernel_entry> kernels;
  std::vector<study> studies{};
};

template <class... Suites>
struct suite_list {};
template <template <class> class... Paths>
struct path_list {};
template <class... Kernels>
struct kernel_list {};

namespace detail {

template <class Suite>
std::unique_ptr<suite> make_suite(const launch_site& site, const point& at) {
  return std::make_unique<Suite>(site, at);
}

template <class Suite>
void add_points(std::vector<suite_entry>& entries) {
  for (const point& at : Suite::points())
    entries.push_back(
        {Suite::name, Suite::sends, at, make_suite<Suite>, Suite::axes(), Suite::streams});
}

template <class Kernel>
std::unique_ptr<workload> make_workload(const klaunch::device& device) {
  return std::make_unique<workload_of<Kernel>>(device);
}

template <template <class> class Path, class Kernel>
std::unique_ptr<launcher> make_launcher([[maybe_unused]] workload& shared,
                                        [[maybe_unused]] const launch_site& site,
                                        [[maybe_unused]] const cadence& pace) {
  using need = typename Path<Kernel>::need;
  if constexpr (need::template met_by<Kernel>) {
    Kernel& kernel = static_cast<workload_of<Kernel>&>(shared).kernel();
    if constexpr (Path<Kernel>::sends == traffic::steps) {
      return std::make_unique<Path<Kernel>>(kernel, site, pace);
    } else {
      return std::make_unique<Path<Kernel>>(kernel, site, pace.batch);
    }
  } else {
    throw skip(need::reason);
  }
}

template <class Kernel, template <class> class... Paths>
kernel_entry describe_kernel([[maybe_unused]] path_list<Paths...> paths) {
  kernel_entry entry{
      Kernel::name,
      make_workload<Kernel>,
      {path_entry{Paths<Kernel>::name, Paths<Kernel>::sends, make_launcher<Paths, Kernel>}...},
      needs::alternates::met_by<Kernel>,
      nullptr};
  if constexpr (has_check_kernel<Kernel>) {
    entry.check_kernel =
        std::make_shared<kernel_entry>(describe_kernel<typename Kernel::check_kernel>(paths));
  }
  return entry;
}

}  // namespace detail

template <class... Suites, class Paths, class... Kernels>
catalog make_catalog(suite_list<Suites...> /*suites*/, [[maybe_unused]] Paths paths,
                     kernel_list<Kernels...> /*kernels*/, std::vector<study> studies = {}) {
  catalog everything{{}, {detail::describe_kernel<Kernels>(paths)...}, std::move(studies)};
  (detail::add_points<Suites>(everything.suites), ...);
  return everything;
}

}  // namespace launchbench
