#pragma once

#include <driver_types.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "klaunch/detail/arguments.hpp"
#include "klaunch/kernel.hpp"
#include "klaunch/launch_config.hpp"

namespace klaunch {
namespace detail {
class recorder;
struct queue_access;
}  // namespace detail

/// Takes a stream's place inside a step of a replay. Each call is checked and recorded, with its
/// arguments by value, and is sent when the step ends. It serves only in its own step.
class queue {
 public:
  /// As a recorded CUDA event: all that a queue had been given at one point.
  class event {
   public:
    /// Waiting for it waits for nothing.
    event() = default;

   private:
    friend class detail::recorder;

    std::uint64_t recorder_ = 0;
    std::uint64_t batch_ = 0;
    std::size_t first_ = 0;
    std::size_t count_ = 0;
  };

  queue(queue&&) noexcept = default;
  queue& operator=(queue&&) noexcept = default;
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  ~queue() = default;

  /// A branch: its calls come after those that this queue has so far, and run beside later ones.
  /// The end of the step joins every branch.
  [[nodiscard]] queue fork();
  /// Later calls of this queue come after those that `branch` has so far.
  void join(queue& branch) { wait(branch.record()); }
  /// As cudaEventRecord and cudaStreamWaitEvent, between the queues of one replay.
  [[nodiscard]] event record();
  void wait(const event& done);

  /// As cudaMemcpyAsync, between device, managed and pinned memory. Pageable memory is refused.
  void copy(void* to, const void* from, std::size_t bytes);
  /// As cudaMemcpy2DAsync, on the same kinds of memory.
  void copy_2d(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
               std::size_t width_bytes, std::size_t height);
  /// As cudaMemcpy3DAsync, on the same kinds of memory. `kind` is not read, and arrays are refused.
  void copy_3d(const cudaMemcpy3DParms& copy);
  /// As cudaMemsetAsync.
  void memset(void* to, int byte, std::size_t bytes);

  /// For work that needs a real stream: captures, now, what `enqueue(stream)` sends to that stream.
  /// It is the replay's own, and `enqueue` may then take no argument, unless that is the legacy
  /// default stream, which cannot be captured. Copies of pageable memory are refused here too.
  template <class Enqueue>
  void capture(Enqueue&& enqueue) {
    add_foreign(enqueue, false);
  }

  /// As capture(), unless the replay has found that slower: it then queues the step so far, and
  /// lets `enqueue` run on the stream. So a step that throws later may be queued in part.
  template <class Enqueue>
  void call(Enqueue&& enqueue) {
    add_foreign(enqueue, true);
  }

 private:
  friend class replay;
  friend struct detail::queue_access;

  queue(detail::recorder& recorder, std::uint64_t step, std::size_t branch) noexcept
      : recorder_(&recorder), step_(step), branch_(branch) {}

  template <class Enqueue>
  void add_foreign(Enqueue& enqueue, bool may_run_at_once) {
    constexpr bool takes_stream = std::is_invocable_v<Enqueue&, cudaStream_t>;
    auto on_stream = [&]([[maybe_unused]] cudaStream_t stream) {
      if constexpr (takes_stream) {
        enqueue(stream);
      } else {
        enqueue();
      }
    };
    add_erased([](void* erased,
                  cudaStream_t stream) { (*static_cast<decltype(on_stream)*>(erased))(stream); },
               &on_stream, takes_stream, may_run_at_once);
  }
  void add_erased(void (*enqueue)(void*, cudaStream_t), void* erased, bool takes_stream,
                  bool may_run_at_once);
  void add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                  void** arguments, detail::argument_sizes sizes, bool cooperative);
  /// Throws unless its step is being recorded.
  [[nodiscard]] detail::recorder& open() const;

  detail::recorder* recorder_;
  std::uint64_t step_;
  std::size_t branch_;
};

struct detail::queue_access {
  static void launch_packed(queue& into, bool cooperative, const launch_config& config,
                            const kernel::untyped_handle& kernel, void** arguments,
                            argument_sizes sizes) {
    into.add_kernel(config, kernel, arguments, sizes, cooperative);
  }

  template <class... Parameters, class... Arguments>
  static void launch(queue& into, bool cooperative, const launch_config& config,
                     const kernel::handle<void(Parameters...)>& kernel, Arguments&&... arguments) {
    detail::argument_packer<Parameters...>::pack(
        kernel,
        [&](const kernel::untyped_handle& untyped, void** packed) {
          // An empty class's one byte is noise, and would look like a change.
          const std::size_t sizes[] = {(std::is_empty_v<Parameters> ? 0 : sizeof(Parameters))...,
                                       0};
          launch_packed(into, cooperative, config, untyped, packed, {sizes, sizeof...(Parameters)});
        },
        std::forward<Arguments>(arguments)...);
  }
};

template <class... Parameters, class... Arguments>
void launch(queue& into, const launch_config& config,
            const kernel::handle<void(Parameters...)>& kernel, Arguments&&... arguments) {
  detail::queue_access::launch(into, false, config, kernel, std::forward<Arguments>(arguments)...);
}

template <class... Parameters, class... Arguments>
void launch_cooperative(queue& into, const launch_config& config,
                        const kernel::handle<void(Parameters...)>& kernel,
                        Arguments&&... arguments) {
  detail::queue_access::launch(into, true, config, kernel, std::forward<Arguments>(arguments)...);
}

}  // namespace klaunch
