#pragma once

#include <functional>

namespace launchbench {

/// What `work` returns, or else the exit status for what it throws, which is printed.
int status_of(const std::function<int()>& work);

}  // namespace launchbench
