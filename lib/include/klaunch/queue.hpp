#pragma once

#include <driver_types.h>

#include <cstddef>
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

/// Takes the stream's place inside a step of a replay. Each call is checked and recorded, with its
/// arguments by value; none reaches the GPU before the step ends.
class queue {
 public:
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;

  /// As cudaMemcpyAsync, between device, managed and pinned memory. Pageable memory is refused.
  void copy(void* to, const void* from, std::size_t bytes);
  /// As cudaMemsetAsync.
  void memset(void* to, int byte, std::size_t bytes);

  /// For work that needs a real stream: captures, now, what `enqueue(stream)` sends to that stream.
  /// It is the replay's own, and `enqueue` may then take no argument, unless that is the legacy
  /// default stream, which cannot be captured. Copies of pageable memory are refused here too.
  template <class Enqueue>
  void capture(Enqueue&& enqueue) {
    constexpr bool takes_stream = std::is_invocable_v<Enqueue&, cudaStream_t>;
    auto call = [&]([[maybe_unused]] cudaStream_t stream) {
      if constexpr (takes_stream) {
        enqueue(stream);
      } else {
        enqueue();
      }
    };
    capture_erased(
        [](void* erased, cudaStream_t stream) { (*static_cast<decltype(call)*>(erased))(stream); },
        &call, takes_stream);
  }

 private:
  friend class replay;
  friend struct detail::queue_access;

  explicit queue(detail::recorder& recorder) noexcept : recorder_(recorder) {}

  void capture_erased(void (*call)(void*, cudaStream_t), void* erased, bool takes_stream);
  void add_kernel(const launch_config& config, const kernel::untyped_handle& kernel,
                  void** arguments, detail::argument_sizes sizes, bool cooperative);

  detail::recorder& recorder_;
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
