#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "engine/batch.hpp"
#include "held_calls.hpp"
#include "klaunch/queue.hpp"
#include "klaunch/stream.hpp"
#include "replay/call_checks.hpp"
#include "replay/step_sender.hpp"
#include "replay/stream_check.hpp"

namespace klaunch::detail {

/// Records a step's calls, and holds them until the step ends or its stream is used.
class recorder final : held_calls {
 public:
  struct foreign_work {
    std::function<void(cudaStream_t)> enqueue;
    bool takes_stream;
    bool may_run_at_once;
  };

  recorder(context home, cudaStream_t stream, bool checks_stream_use, step_sender& sender);

  /// Returns the step's number.
  std::uint64_t begin();
  /// After the last call: sends the step. Throws if the stream was used out of order.
  void finish(const stream_ref& stream);
  void end() noexcept;
  /// Throws inside a step.
  void forget_kernels();

  /// Before each of the calls below. Throws unless `step` is being recorded.
  void start_call(std::uint64_t step) const {
    if (phase_ != phase::recording || step != step_number_) fail_outside(step);
    send_others();
  }
  std::size_t new_branch() noexcept { return ++forks_; }
  queue::event record(std::size_t branch);
  void wait(std::size_t branch, const queue::event& done);
  void add_kernel(std::size_t branch, const launch_config& config,
                  const kernel::untyped_handle& kernel, void** arguments, argument_sizes sizes,
                  bool cooperative);
  void add_copy(std::size_t branch, void* to, const void* from, std::size_t bytes);
  void add_box_copy(std::size_t branch, const cudaMemcpy3DParms& copy, const char* caller);
  void add_memset(std::size_t branch, void* to, int byte, std::size_t bytes);
  void add_foreign(std::size_t branch, const foreign_work& work);

 private:
  enum class phase { between_steps, recording, capturing, sending };
  class phase_scope;

  void send_held() override;
  void send_early(direct_reason why);
  void start_batch() noexcept;
  void require_phase(phase wanted) const;
  void fail_outside(std::uint64_t step) const;
  void watch_stream();
  void capture_or_run(std::size_t branch, const foreign_work& work);
  cudaStream_t stream_to_capture(bool may_differ);

  /// For its events, which may outlive it. A later one can have its address.
  std::uint64_t id_;
  context home_;
  cudaStream_t stream_;
  bool checks_stream_use_;
  step_sender& sender_;
  stream_check stream_check_{home_, stream_};
  call_checks checks_{home_};
  std::optional<stream> spare_stream_;
  phase phase_ = phase::between_steps;
  std::uint64_t step_number_ = 0;
  std::size_t forks_ = 0;
  /// The calls that are not queued yet.
  batch batch_;
  std::uint64_t batch_number_ = 0;
  std::deque<graph> captures_;
};

}  // namespace klaunch::detail
