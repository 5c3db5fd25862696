// A round's interleaved sample, taken in parts whose times are kept apart. Another thread or an
// interrupt can shift a whole round's mean by more than two callables differ, but spoils few parts.
#pragma once

#include <functional>
#include <vector>

#include "bench/harness/cases/sample.hpp"
#include "bench/harness/system/clock.hpp"

namespace launchbench::python {

/// More if any two of the callables' times are close, since only those are hard to tell apart.
int parts_for(std::vector<double> times);

/// `take` gives one sample for each path. Each path's result is the mean of `most_parts`, with
/// their times as the figures `part_1_ns` and so on. Slow paths get fewer.
std::vector<sample> take_in_parts(
    int most_parts, const std::function<std::vector<sample>()>& take,
    const std::function<host_clock::time_point()>& now = host_clock::now);

}  // namespace launchbench::python
