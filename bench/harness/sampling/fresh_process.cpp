#include "bench/harness/sampling/fresh_process.hpp"

#include <nlohmann/json.hpp>

#include "bench/harness/system/child_process.hpp"
#include "bench/harness/system/errors.hpp"
#include "bench/harness/system/pinning.hpp"
#include "bench/harness/system/system_files.hpp"

namespace launchbench {

std::map<std::string, double> ask_fresh_process(
    const klaunch::device& device, const std::string& program,
    const std::vector<std::string>& arguments,
    const std::map<std::string, std::string>& variables) {
  std::vector<std::string> command{program_folder() / program, std::to_string(device.handle())};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const child_outcome outcome = run_child(command, variables, usable_cpus(device.pci_bus_id()));
  if (outcome.status != 0) {
    throw std::runtime_error(program + " ended with status " + std::to_string(outcome.status));
  }
  // One line of it, since a tool that was injected into the process may print too.
  const std::string rest = outcome.output.substr(outcome.output.rfind("\n{") + 1);
  const auto answer = nlohmann::json::parse(rest.substr(0, rest.find('\n')));
  if (answer.contains("skip")) throw skip(answer["skip"].get<std::string>());
  if (answer.contains("error")) throw std::runtime_error(answer["error"].get<std::string>());
  return answer.at("figures").get<std::map<std::string, double>>();
}

}  // namespace launchbench
