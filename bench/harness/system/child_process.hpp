#pragma once

#include <map>
#include <string>
#include <vector>

namespace launchbench {

struct child_outcome {
  /// Its exit status, or 128 and the number of the signal that ended it.
  int status;
  /// What it wrote to stdout. Its stderr is this process's.
  std::string output;
};

/// Runs a program, with no shell, and waits for it. It has this process's environment with
/// `variables` set, and may use `cpus`. A Ctrl-C does not reach it, so that it ends by itself.
child_outcome run_child(std::vector<std::string> command,
                        const std::map<std::string, std::string>& variables,
                        const std::vector<int>& cpus);

}  // namespace launchbench
