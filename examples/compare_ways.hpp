// Times several ways to run one program, in turns, and compares their outputs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <klaunch/klaunch.hpp>
#include <stdexcept>
#include <string>
#include <vector>

struct way {
  const char* name;
  std::function<void()> loop;
  std::vector<double> milliseconds{};
};

/// A Program has `steps`, reset(stream) and output(stream). Returns whether every way gave the same
/// bytes. Gains are over the first way. `only` picks one way by its name, as for a profiler.
template <class Program>
bool compare_ways(const klaunch::device& device, const klaunch::stream& stream, Program& program,
                  std::vector<way> ways, const std::string& only = "") {
  if (!only.empty()) {
    const std::string first = ways.front().name;
    const auto is_another = [&](const way& each) { return each.name != only; };
    ways.erase(std::remove_if(ways.begin(), ways.end(), is_another), ways.end());
    if (ways.empty()) throw std::invalid_argument("no way is called '" + only + "'; try " + first);
  }

  const int rounds = only.empty() ? 9 : 3;
  decltype(program.output(stream)) expected;
  bool identical = true;
  for (int round = 0; round < rounds; ++round) {
    for (way& each : ways) {
      program.reset(stream);
      const auto start = std::chrono::steady_clock::now();
      each.loop();
      stream.synchronize();
      const auto taken = std::chrono::steady_clock::now() - start;
      each.milliseconds.push_back(std::chrono::duration<double, std::milli>(taken).count());
      const auto output = program.output(stream);
      if (expected.empty()) expected = output;
      identical &=
          std::memcmp(output.data(), expected.data(), output.size() * sizeof output[0]) == 0;
    }
  }

  std::printf("%s, %d steps, medians of %d rounds, output %s\n", device.name().c_str(),
              program.steps, rounds, identical ? "identical" : "DIFFERS");
  for (way& each : ways) {
    std::sort(each.milliseconds.begin(), each.milliseconds.end());
    const double median = each.milliseconds[rounds / 2];
    std::printf("%7.2f ms  %.2fx  %s\n", median, ways[0].milliseconds[rounds / 2] / median,
                each.name);
  }
  return identical;
}
