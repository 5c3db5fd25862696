// A suite's axes, its points on them, and the command line's changes to those.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness/system/clock.hpp"

namespace launchbench {

/// A value on an axis: a number or a word.
class setting {
 public:
  setting(std::size_t number) : number_(number) {}
  setting(std::string word) : word_(std::move(word)) {}

  /// 0 for a word.
  operator std::size_t() const { return number_; }
  [[nodiscard]] std::string text() const { return word_.empty() ? std::to_string(number_) : word_; }

 private:
  std::size_t number_ = 0;
  std::string word_;
};

/// One setting of a suite's axes.
struct point {
  /// As they appear in a case's name.
  std::vector<std::pair<std::string, setting>> axes;
  /// For each path in each round, with the default kernel. There is always one sample.
  seconds time_per_round;

  [[nodiscard]] bool has(const std::string& axis) const { return !word(axis).empty(); }
  [[nodiscard]] std::size_t value(const std::string& axis, std::size_t otherwise) const;
  /// A number's digits too. Empty if the point is not on that axis.
  [[nodiscard]] std::string word(const std::string& axis) const;
  /// "/<axis>:<value>..."
  [[nodiscard]] std::string text() const;
};

/// What an axis takes: the numbers from `least` to `most`, and those `listed`.
struct axis {
  static axis one_of(std::string name, std::vector<std::string> listed) {
    return {std::move(name), 1, 0, std::move(listed)};
  }

  std::string name;
  std::size_t least;
  std::size_t most;
  std::vector<std::string> listed{};
};

struct axis_override {
  /// Empty for every suite that has the axis.
  std::string suite;
  std::string axis;
  std::vector<setting> values;

  [[nodiscard]] bool applies_to(const std::string& suite_name, const point& at) const {
    return (suite.empty() || suite == suite_name) && at.has(axis);
  }
};

/// Reads "[suite.]axis=value,...". Throws usage_error.
axis_override parse_override(const std::string& text);

/// One point of a study, as the overrides that lead to it.
using chosen_point = std::vector<axis_override>;

/// Reads "study/axis:value...". Throws usage_error.
chosen_point parse_point(const std::string& text);

/// The chosen points that belong to `study`, or else `own`. Throws usage_error for one with a value
/// or a set of axes that the study does not take.
std::vector<point> at_chosen(const std::string& study, const std::vector<axis>& axes,
                             const std::vector<point>& own,
                             const std::vector<chosen_point>& chosen);

/// Each point on an overridden axis becomes one for each value, and equal ones merge. Throws
/// usage_error for a value that the axis does not take.
std::vector<point> overridden(const std::string& suite, const std::vector<axis>& axes,
                              std::vector<point> points,
                              const std::vector<axis_override>& overrides);

}  // namespace launchbench
