// Recorded calls, with the values that a patch can change.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "klaunch/detail/arguments.hpp"
#include "klaunch/graph.hpp"
#include "klaunch/kernel.hpp"
#include "klaunch/launch_config.hpp"

namespace klaunch::detail {

/// One side of a copy, or the target of a memset.
struct operand {
  CUdeviceptr address;
  /// Tells an allocation from an earlier one at the same address.
  unsigned long long allocation;
  /// That of its last byte.
  unsigned long long last_allocation;
  // Its kind of memory.
  CUcontext owner;
  unsigned type;
  unsigned managed;
};

struct kernel_call {
  CUfunction function;
  /// Valid only until the batch is sent.
  const kernel::untyped_handle* kernel;
  launch_config config;
  bool cooperative;
  /// Its part of the list's words.
  std::size_t first_word;
  std::size_t word_count;
  /// Its part of the list's argument starts.
  std::size_t first_argument;
  std::size_t argument_count;
};

struct copy_call {
  operand to;
  operand from;
  std::size_t bytes;
};

/// A copy in two or three dimensions. The driver patches none, so each field is in its signature.
struct box_copy_call {
  struct side {
    CUdeviceptr address;
    unsigned long long allocation;
    std::size_t pitch;
    /// In each slice.
    std::size_t rows;
  };

  [[nodiscard]] CUDA_MEMCPY3D parameters() const;

  side to;
  side from;
  std::size_t width_bytes;
  std::size_t height;
  std::size_t depth;
};

struct memset_call {
  operand to;
  unsigned char byte;
  std::size_t bytes;
};

struct captured_call {
  /// Valid only until the batch is sent.
  const graph* work;
  /// A hash of what no patch may change in it.
  std::uint64_t shape;
};

using recorded_call =
    std::variant<kernel_call, copy_call, box_copy_call, memset_call, captured_call>;

/// It keeps its memory when it is cleared or assigned to.
class call_list {
 public:
  /// Any call but a launch.
  void add(const recorded_call& next) { calls_.push_back(next); }
  void add_kernel(const kernel::untyped_handle& kernel, const launch_config& config,
                  bool cooperative, void** arguments, argument_sizes sizes);
  /// Copies one of `other`'s launches.
  void add_kernel(const call_list& other, const kernel_call& launch);
  void clear() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return calls_.size(); }
  [[nodiscard]] const recorded_call& operator[](std::size_t index) const { return calls_[index]; }
  /// Null for a call of another kind.
  [[nodiscard]] const kernel_call* kernel_at(std::size_t index) const {
    return std::get_if<kernel_call>(&calls_[index]);
  }
  /// Points `scratch` at the arguments, as the driver takes them.
  void** arguments_of(const kernel_call& launch, std::vector<void*>& scratch) const;
  /// For lists that fit one graph: whether call `index` is the same in both.
  [[nodiscard]] bool has_values_of(const call_list& other, std::size_t index) const;

 private:
  std::vector<recorded_call> calls_;
  /// Kernel arguments, each padded with zeros to whole words.
  std::vector<std::uint64_t> words_;
  std::vector<std::size_t> argument_starts_;
};

}  // namespace klaunch::detail
