#include "bench/user/kernel_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string_view>

namespace launchbench::user {
namespace {

constexpr std::size_t most_listed = 12;
constexpr std::size_t longest_listed = 160;

std::string demangled(const std::string& symbol) {
  // Without the prefix, "f" would pass for the type float.
  if (symbol.rfind("_Z", 0) != 0) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

int nesting_of(char letter) {
  if (std::string_view("(<[{").find(letter) != std::string_view::npos) return 1;
  return std::string_view(")>]}").find(letter) != std::string_view::npos ? -1 : 0;
}

/// Where the bracket that ends `text` opens. Its size if it does not end with `closing`.
std::size_t last_group(std::string_view text, char closing) {
  if (text.empty() || text.back() != closing) return text.size();
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += nesting_of(text[at]);
    if (depth == 0) return at;
  }
  return text.size();
}

std::vector<std::string> split_outside_brackets(std::string_view list) {
  std::vector<std::string> items;
  int depth = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (items.empty()) items.emplace_back();
    depth += nesting_of(list[at]);
    if (depth == 0 && list.substr(at, 2) == ", ") {
      items.emplace_back();
      ++at;
    } else {
      items.back() += list[at];
    }
  }
  return items;
}

std::string without_spaces(std::string text) {
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

/// 0 if `wanted` does not name the kernel, and higher the more exactly it does.
int fit(const kernel_name& kernel, const std::string& wanted) {
  if (kernel.symbol == wanted) return 3;
  const std::string given = without_spaces(wanted);
  const std::string scoped = "::" + given;
  int best = 0;
  const std::string bare = kernel.plain.substr(0, last_group(kernel.plain, '>'));
  for (const std::string& each : {kernel.signature, kernel.plain, bare}) {
    const std::string form = "::" + without_spaces(each);
    if (form == scoped || form == given) return 2;
    if (form.size() > scoped.size() && form.substr(form.size() - scoped.size()) == scoped) best = 1;
  }
  return best;
}

std::string listed(const std::vector<kernel_name>& kernels) {
  std::string text;
  for (std::size_t i = 0; i < std::min(kernels.size(), most_listed); ++i)
    text += (i == 0 ? "" : "; ") + kernels[i].signature.substr(0, longest_listed);
  if (kernels.size() > most_listed)
    text += "; and " + std::to_string(kernels.size() - most_listed) + " more";
  return text;
}

}  // namespace

kernel_name::kernel_name(std::string its_symbol)
    : symbol(std::move(its_symbol)), signature(demangled(symbol)) {
  constexpr std::string_view result = "void ";
  if (signature.rfind(result, 0) == 0) signature.erase(0, result.size());
  const std::size_t open = last_group(signature, ')');
  plain = signature.substr(0, open);
  if (open < signature.size())
    parameter_types =
        split_outside_brackets(signature.substr(open + 1, signature.size() - open - 2));
}

kernel_name find_kernel(const std::vector<std::string>& symbols, const std::string& wanted) {
  const std::vector<kernel_name> all(symbols.begin(), symbols.end());
  std::vector<kernel_name> best;
  int best_fit = 1;
  for (const kernel_name& each : all) {
    const int its_fit = fit(each, wanted);
    if (its_fit > best_fit) best.clear();
    if (its_fit >= best_fit) best.push_back(each);
    best_fit = std::max(best_fit, its_fit);
  }
  if (best.size() == 1) return best.front();
  if (!best.empty()) {
    throw std::invalid_argument("the name fits " + std::to_string(best.size()) +
                                " kernels; give one in full: " + listed(best));
  }
  throw std::invalid_argument("the file has no kernel of this name; it has " +
                              (all.empty() ? "none at all" : listed(all)));
}

}  // namespace launchbench::user
