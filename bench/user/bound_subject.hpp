#pragma once

#include <map>
#include <optional>

#include "bench/harness/cases/workload.hpp"
#include "bench/user/buffers.hpp"

namespace launchbench::user {

/// A subject on a GPU, with its buffers. There is no CPU reference, so a path's output is held
/// against that of as many plain launches from the same inputs.
class bound_subject final : public workload {
 public:
  bound_subject(const subject& described, const klaunch::device& device);

  void reset(klaunch::stream_ref stream) override;
  std::string mismatch(klaunch::stream_ref stream, std::size_t launches) override;
  [[nodiscard]] bool is_slow_to_check() const override { return is_large_; }

  /// Through klaunch, or for a callable by calling it.
  [[nodiscard]] sender plain() const;
  /// The buffers after that many plain launches. It lasts until the next call.
  const contents& reference(klaunch::stream_ref stream, std::size_t launches);

  [[nodiscard]] void** arguments() { return first_.packed(); }
  /// For steps whose arguments change: the same, on a second copy of the buffers. Throws skip.
  void** other_arguments();
  /// Of the launches since reset(), how many took other_arguments().
  std::size_t launches_on_other = 0;

  const subject& work;
  const std::vector<planned_buffer> buffers;
  /// Empty for a callable.
  const std::optional<klaunch::kernel::untyped_handle> kernel;

 private:
  klaunch::device device_;
  argument_set pristine_;
  argument_set first_;
  std::optional<argument_set> other_;
  bool is_filled_ = false;
  bool is_large_ = false;
  std::map<std::size_t, contents> references_;
};

/// Waits. Chevrons return no status, so their errors are asked for here too.
void finish_launches(const klaunch::stream& stream);

/// Binds the kernel, and lets it have the shared memory that its shape asks for.
klaunch::kernel::untyped_handle kernel_of(const subject& work, const klaunch::device& device);

/// klaunch::launch, or launch_cooperative, on a kept handle.
sender through_klaunch(const klaunch::kernel::untyped_handle& kernel,
                       const klaunch::launch_config& shape, bool is_cooperative);

}  // namespace launchbench::user
