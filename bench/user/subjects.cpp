// Turns a user's subjects into a catalog.
#include <algorithm>
#include <regex>
#include <set>

#include "bench/harness/output/exit_status.hpp"
#include "bench/harness/program/program.hpp"
#include "bench/user/bound_subject.hpp"
#include "bench/user/paths.hpp"
#include "bench/user/preflight.hpp"
#include "generated/suites.hpp"

namespace launchbench {
namespace studies {
study tail();
}  // namespace studies

namespace user {
namespace {

void require_usable(const std::string& name, std::set<std::string>& taken) {
  // What a case's name can hold, in a filter and in JSON.
  static const std::regex form(R"([ !#-.0-\[\]-~]+)");
  if (name.size() > 120 || !std::regex_match(name, form)) {
    throw usage_error("the name '" + name.substr(0, 120) +
                      "' must be 1 to 120 ASCII characters, with no slash or double quote");
  }
  if (!taken.insert(name).second) throw usage_error("the name '" + name + "' is taken");
}

kernel_entry entry_of(const subject& work) {
  const bool has_tolerance = work.tolerance >= 0;
  if (!has_tolerance) throw usage_error(work.name + ": a tolerance is a number from 0 up");
  kernel_entry entry{work.name,
                     [&work](const klaunch::device& device) {
                       return std::make_unique<bound_subject>(work, device);
                     },
                     burst_paths(work),
                     true,
                     nullptr,
                     std::make_shared<preflight>(work)};
  std::set<std::string> names;
  for (const path_entry& path : entry.paths) require_usable(path.name, names);
  for (path_entry& path : step_paths(work)) entry.paths.push_back(std::move(path));
  return entry;
}

catalog catalog_of(const std::vector<subject>& subjects) {
  if (subjects.empty()) throw usage_error("no kernel or callable is registered");
  // The other studies bring their own kernels.
  catalog all = make_catalog(suite_list<LAUNCHBENCH_SUITES>{}, path_list<>{}, kernel_list<>{},
                             {studies::tail()});
  // Shapes need twins of the kernel, branches need more memory, and the rest would take minutes.
  const auto is_left_out = [](const suite_entry& suite) {
    const std::size_t changed = suite.at.value("changed", 0);
    return suite.at.has("shapes") || suite.at.has("branches") ||
           suite.at.value("length", 0) > 256 || changed % 100 != 0;
  };
  all.suites.erase(std::remove_if(all.suites.begin(), all.suites.end(), is_left_out),
                   all.suites.end());
  // A user's handles and pointers belong to the primary context.
  for (suite_entry& suite : all.suites) suite.streams = stream_policy::shared;
  std::set<std::string> names;
  for (const subject& work : subjects) {
    require_usable(work.name, names);
    all.kernels.push_back(entry_of(work));
  }
  return all;
}

}  // namespace

int run_subjects(int argc, const char* const* argv, const std::vector<subject>& subjects) {
  return status_of([&] { return run_program(argc, argv, catalog_of(subjects)); });
}

}  // namespace user
}  // namespace launchbench
