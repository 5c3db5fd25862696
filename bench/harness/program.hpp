#pragma once

#include <functional>

#include "bench/harness/catalog.hpp"

namespace launchbench {

/// The whole of a benchmark program's main(). Returns the exit status.
int run_program(int argc, const char* const* argv, const catalog& everything);

/// What `work` returns, or else the exit status for what it throws, which is printed.
int status_of(const std::function<int()>& work);

}  // namespace launchbench
