// The ways in which a case or a run ends early.
#pragma once

#include <stdexcept>
#include <string>

namespace launchbench {

enum class exit_status { done = 0, finding = 1, bad_usage = 2, no_gpu = 3, interrupted = 130 };

/// This machine or kernel cannot do what the case asks. Not an error.
class skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The GPU's output shows that the launches did not happen as asked.
class validation_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `difference` says how a kernel's output differs from its reference, and is empty if it does not.
inline void require_valid(const std::string& kernel, const std::string& difference) {
  if (!difference.empty()) {
    throw validation_error("validation of " + kernel + " failed: " + difference);
  }
}

/// The context is broken, so no other case can run either.
class gpu_fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument or output path.
class usage_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace launchbench
