#pragma once

#include <vector>

#include "tests/support/fixtures.hpp"

namespace testing_support {

template <int Function>
void note_as(int /*value*/) {}

/// Eight functions on the stand-in. Function f with value v notes 1000 f + v.
class with_noting_kernels : public with_stand_in_stream {
 protected:
  with_noting_kernels() {
    for (auto* entry : {note_as<0>, note_as<1>, note_as<2>, note_as<3>, note_as<4>, note_as<5>,
                        note_as<6>, note_as<7>}) {
      driver.simulate(entry, [this, base = 1000 * static_cast<int>(kernels.size())](int value) {
        seen.push_back(base + value);
      });
      kernels.push_back(klaunch::kernel::get(device, entry));
    }
  }

  /// Launches what will note `number`.
  template <class Target>
  void note(Target&& into, int number, const klaunch::launch_config& config = {2, 1}) {
    klaunch::launch(into, config, kernels.at(number / 1000), number % 1000);
  }

  std::vector<int> seen;
  std::vector<klaunch::kernel::handle<void(int)>> kernels;
};

}  // namespace testing_support
