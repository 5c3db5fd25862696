#include "bench/python/parts.hpp"

#include <algorithm>
#include <string>

namespace launchbench::python {
namespace {

constexpr int usual_parts = 2;
constexpr int parts_if_close = 4;
constexpr double close_ratio = 1.15;
// No further part starts after this. A path with calls of 10 us takes 5.4 ms for one.
constexpr seconds time_for_each_path{0.014};

}  // namespace

int parts_for(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const auto close = std::adjacent_find(times.begin(), times.end(), [](double less, double more) {
    return more <= close_ratio * less;
  });
  return close == times.end() ? usual_parts : parts_if_close;
}

std::vector<sample> take_in_parts(int most_parts, const std::function<std::vector<sample>()>& take,
                                  const std::function<host_clock::time_point()>& now) {
  const auto start = now();
  std::vector<std::vector<sample>> parts_by_path;
  for (int part = 1; part <= most_parts; ++part) {
    std::vector<sample> taken = take();
    parts_by_path.resize(taken.size());
    for (std::size_t path = 0; path < taken.size(); ++path) {
      taken[path].figures["part_" + std::to_string(part) + "_ns"] = taken[path].real_ns;
      parts_by_path[path].push_back(std::move(taken[path]));
    }
    if (now() - start >= time_for_each_path * taken.size()) break;
  }
  std::vector<sample> means(parts_by_path.size());
  std::transform(parts_by_path.begin(), parts_by_path.end(), means.begin(), mean_of);
  return means;
}

}  // namespace launchbench::python
