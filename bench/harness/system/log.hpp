#pragma once

#include <algorithm>
#include <iostream>
#include <string>

namespace launchbench {

/// One line on stderr.
inline void log_line(std::string line) {
  std::replace(line.begin(), line.end(), '\n', ' ');
  std::cerr << "launchbench: " + line + "\n";
}

}  // namespace launchbench
