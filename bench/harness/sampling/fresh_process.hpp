#pragma once

#include <klaunch/device.hpp>
#include <map>
#include <string>
#include <vector>

namespace launchbench {

/// Runs one of the programs in bench/fresh, with the GPU's ordinal and `arguments`, and returns its
/// figures. Throws skip, or its error.
std::map<std::string, double> ask_fresh_process(
    const klaunch::device& device, const std::string& program,
    const std::vector<std::string>& arguments,
    const std::map<std::string, std::string>& variables = {});

}  // namespace launchbench
