#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "klaunch/queue.hpp"
#include "klaunch/replay_counters.hpp"
#include "klaunch/stream.hpp"

#if defined(NDEBUG) || defined(__OPTIMIZE__)
#define KLAUNCH_IS_DEBUG_BUILD false
#else
#define KLAUNCH_IS_DEBUG_BUILD true
#endif

namespace klaunch {

struct replay_options {
  /// How many shapes keep a graph of their own. With 0, every step is launched directly.
  std::size_t max_shapes = 16;
  /// How often a shape is launched directly before it gets a graph, which costs about as much as
  /// one or two direct steps. Shapes of under 4 calls wait for as many calls as one of 4 would.
  /// A step that goes through a shared graph counts a quarter.
  unsigned direct_steps = 2;
  /// Whether a step throws if work is sent to the stream's raw handle after one of its calls. Such
  /// work would run ahead of the step. The check captures the stream while the step is recorded.
  bool check_stream_use = KLAUNCH_IS_DEBUG_BUILD;
};

namespace detail {

template <class Owner>
inline constexpr bool is_foreign_stream_owner =
    std::conjunction_v<std::is_class<Owner>, std::is_convertible<const Owner&, cudaStream_t>,
                       std::negation<std::is_base_of<stream, Owner>>,
                       std::negation<std::is_copy_constructible<Owner>>>;

}  // namespace detail

/// Sends ordinary launch code as one graph. The result is that of the same calls on streams and
/// events. For one thread at a time. See docs/replay.md.
class replay {
 public:
  /// It keeps the CUDA stream alive, so `target` may be a temporary.
  explicit replay(const stream& target, const replay_options& options = {});
  /// The stream must outlive the last step.
  explicit replay(stream_ref target, const replay_options& options = {});
  /// Another library's temporary stream would be gone before the first step.
  template <class Owner, class = std::enable_if_t<detail::is_foreign_stream_owner<Owner>>>
  explicit replay(Owner&& target, const replay_options& options = {}) = delete;
  ~replay();
  replay(replay&&) noexcept;
  replay& operator=(replay&&) noexcept;

  /// Calls step(queue), then queues all that it recorded, so the memory that it names must outlive
  /// this call. If it throws, nothing is queued, unless it has used queue.call or the stream
  /// itself, or that is being captured.
  template <class Step>
  void operator()(Step&& step) {
    const open_step current(*this);
    queue calls(current.recorder, current.number, 0);
    std::forward<Step>(step)(calls);
    submit();
  }

  [[nodiscard]] const replay_counters& counters() const noexcept;
  /// The driver's reason for the latest rebuild, or for the latest graph that it would not make.
  [[nodiscard]] const std::string& last_refusal() const noexcept;

  /// Drops every graph, and lets go of the modules that steps have used. Call it before unloading
  /// the module of a wrapped or captured kernel: another function could get the same handle.
  void clear();

 private:
  class state;

  struct open_step {
    explicit open_step(replay& owner);
    ~open_step();
    open_step(const open_step&) = delete;
    open_step& operator=(const open_step&) = delete;

    detail::recorder& recorder;
    std::uint64_t number;
  };

  /// Throws if this was moved from.
  [[nodiscard]] state& own_state() const;
  void submit();

  std::unique_ptr<state> state_;
};

}  // namespace klaunch
