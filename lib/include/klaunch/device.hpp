#pragma once

#include <cuda.h>

#include <cstddef>
#include <string>
#include <utility>

#include "klaunch/context.hpp"

namespace klaunch {

struct compute_capability {
  int major;
  int minor;
};

/// A GPU with its primary context. Pass it wherever a context is wanted.
class device {
 public:
  /// The number of visible GPUs, at least 1. Throws no_gpu_error, which says why, if there is none.
  static int count();
  /// The GPU with this ordinal, as cudaSetDevice counts them.
  static device get(int ordinal);
  /// The same GPU, with a new context in the place of its primary one.
  [[nodiscard]] device with_own_context() const { return device(context::create(primary_)); }

  [[nodiscard]] CUdevice handle() const { return primary_.device_handle(); }
  [[nodiscard]] const context& primary_context() const noexcept { return primary_; }
  operator const context&() const noexcept { return primary_; }

  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string pci_bus_id() const;
  [[nodiscard]] std::size_t memory_bytes() const;
  [[nodiscard]] compute_capability capability() const;
  [[nodiscard]] int attribute(CUdevice_attribute which) const;

 private:
  explicit device(context primary) noexcept : primary_(std::move(primary)) {}

  context primary_;
};

}  // namespace klaunch
