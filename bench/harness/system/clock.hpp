#pragma once

#include <chrono>

namespace launchbench {

using host_clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

inline double nanoseconds_between(host_clock::time_point start, host_clock::time_point end) {
  return std::chrono::duration<double, std::nano>(end - start).count();
}

template <class Work>
double nanoseconds_for(const Work& work) {
  const auto start = host_clock::now();
  work();
  return nanoseconds_between(start, host_clock::now());
}

/// Keeps the core busy, where a sleep would let it cool down and would wake late.
inline void spin_for(std::chrono::duration<double, std::nano> time) {
  const auto start = host_clock::now();
  while (host_clock::now() - start < time) {
  }
}

}  // namespace launchbench
