// From the names that people write to the symbols that a module has.
#pragma once

#include <string>
#include <vector>

namespace launchbench::user {

struct kernel_name {
  explicit kernel_name(std::string its_symbol);

  std::string symbol;
  /// As declared: "ns::scale<float>(float*, int)". The symbol, if that is not mangled.
  std::string signature;
  /// "ns::scale<float>"
  std::string plain;
  /// Empty too if the symbol does not tell.
  std::vector<std::string> parameter_types;
};

/// The one kernel that `wanted` names: by its symbol, or by its name with or without namespaces,
/// template arguments and parameters. Throws std::invalid_argument for none, or several.
kernel_name find_kernel(const std::vector<std::string>& symbols, const std::string& wanted);

}  // namespace launchbench::user
