// The door by which a kernel class enters the harness.
#pragma once

#include <cstddef>
#include <klaunch/klaunch.hpp>
#include <string>
#include <type_traits>

namespace launchbench {

/// A kernel's memory and CPU reference. All paths share one, so they touch the same addresses.
class workload {
 public:
  workload() = default;
  virtual ~workload() = default;
  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;

  virtual void reset(klaunch::stream_ref stream) = 0;
  /// How the output differs from that of `launches` launches since reset(); empty if it does not.
  virtual std::string mismatch(klaunch::stream_ref stream, std::size_t launches) = 0;
  /// If so, only the first sample of each case is checked.
  [[nodiscard]] virtual bool is_slow_to_check() const { return false; }
};

/// A kernel with no output names a `check_kernel`, in place of reset() and mismatch().
template <class Kernel, class = void>
inline constexpr bool has_check_kernel = false;
template <class Kernel>
inline constexpr bool has_check_kernel<Kernel, std::void_t<typename Kernel::check_kernel>> = true;

template <class Kernel>
class workload_of final : public workload {
 public:
  template <class... Settings>
  explicit workload_of(const klaunch::device& device, Settings... settings)
      : kernel_(device, settings...) {}

  Kernel& kernel() { return kernel_; }

  void reset([[maybe_unused]] klaunch::stream_ref stream) override {
    if constexpr (!has_check_kernel<Kernel>) kernel_.reset(stream);
  }

  std::string mismatch([[maybe_unused]] klaunch::stream_ref stream,
                       [[maybe_unused]] std::size_t launches) override {
    std::string difference;
    if constexpr (!has_check_kernel<Kernel>) difference = kernel_.mismatch(stream, launches);
    return difference;
  }

 private:
  Kernel kernel_;
};

}  // namespace launchbench
