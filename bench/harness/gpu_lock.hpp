#pragma once

#include <optional>
#include <string>

#include "bench/harness/descriptor.hpp"

namespace launchbench {

/// Makes runs on one GPU take turns, whoever starts them. The lock goes with its process, so a run
/// that was killed blocks nobody. Its file is in LAUNCHBENCH_LOCK_DIR, or else /tmp.
class gpu_lock {
 public:
  /// Throws std::system_error, as try_lock() may.
  explicit gpu_lock(const std::string& pci_bus_id);

  /// Held from then on, until this is destroyed.
  [[nodiscard]] bool try_lock();

 private:
  std::string path_;
  descriptor file_;
};

/// The same for a GPU under any CUDA_VISIBLE_DEVICES. It creates no context. None if there is no
/// such device.
std::optional<std::string> bus_id_of(int ordinal);

}  // namespace launchbench
