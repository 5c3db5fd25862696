// A user's kernel or callable with its types erased: what the harness is given to measure.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <functional>
#include <klaunch/kernel.hpp>
#include <klaunch/launch_config.hpp>
#include <memory>
#include <string>
#include <vector>

#include "launchbench/inputs.hpp"

namespace launchbench::user {

/// A value's bytes, or a buffer.
struct argument {
  std::vector<unsigned char> bytes;
  std::shared_ptr<const buffer_plan> buffer;
};

template <class T>
argument argument_of(const input<T>& buffer) {
  return {{}, buffer.plan()};
}

template <class T>
argument argument_of(const T& value) {
  const auto* first = reinterpret_cast<const unsigned char*>(&value);
  // An empty class's one byte is noise.
  return {std::is_empty_v<T> ? std::vector<unsigned char>(1)
                             : std::vector<unsigned char>(first, first + sizeof(T)),
          nullptr};
}

/// Enqueues the work `count` times, so that the indirect call is made once a burst.
using sender = std::function<void(cudaStream_t, void** arguments, std::size_t count)>;

struct named_sender {
  std::string name;
  sender send;
};

struct subject {
  std::string name;
  std::vector<argument> arguments;

  /// Empty for a callable. Throws klaunch::error or std::invalid_argument to refuse.
  std::function<klaunch::kernel::untyped_handle(const klaunch::context&)> bind{};
  /// The __global__ function, and its chevrons. Empty for a kernel from a file.
  const void* linked = nullptr;
  sender chevron{};
  klaunch::launch_config shape{};
  bool is_cooperative = false;
  bool waits_for_predecessor = false;

  /// The user's own ways to enqueue the same work.
  std::vector<named_sender> callables{};
  std::function<bool(const outputs&)> check{};
  double tolerance = 0;
};

/// The whole of a main() that measures these. Returns the exit status.
int run_subjects(int argc, const char* const* argv, const std::vector<subject>& subjects);

}  // namespace launchbench::user
