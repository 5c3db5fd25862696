#pragma once

#include "bench/harness/cases/catalog.hpp"

namespace launchbench {

/// The whole of a benchmark program's main(). Returns the exit status.
int run_program(int argc, const char* const* argv, const catalog& everything);

}  // namespace launchbench
