// The benchmark program's --kernel: a kernel from a fatbin, a cubin or PTX, with no code.
#pragma once

#include <optional>

namespace launchbench::user {

/// Lists or measures the file's kernels, and gives the exit status. None without --kernel.
std::optional<int> run_from_file(int argc, const char* const* argv);

}  // namespace launchbench::user
