#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace launchbench {

/// Owns a file descriptor.
class descriptor {
 public:
  /// Takes what `open` and its kin return. If that is a failure, throws with `what` and errno.
  descriptor(int result, const std::string& what) : number_(result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  }
  ~descriptor() { close(number_); }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

}  // namespace launchbench
