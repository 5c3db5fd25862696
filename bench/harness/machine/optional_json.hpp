// What a run could not find out is null in its context.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace launchbench {

template <class T>
nlohmann::ordered_json optional_json(const std::optional<T>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

inline nlohmann::ordered_json optional_json(const std::string& text) {
  return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

}  // namespace launchbench
