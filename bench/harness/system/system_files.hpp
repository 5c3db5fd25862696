// Reads /proc and /sys. What a machine does not have reads as an empty string.
#pragma once

#include <filesystem>
#include <string>

namespace launchbench {

std::string first_line(const std::filesystem::path& file);

/// The value on the first "key : value" line with this key.
std::string field_of(const std::filesystem::path& file, const std::string& key);

/// The folder of the running program.
std::filesystem::path program_folder();

}  // namespace launchbench
