#pragma once

#include <cooperative_groups.h>

#include <cstdint>

#include "bench/paths/base/device_steps.cuh"
#include "bench/paths/base/requirements.hpp"

namespace launchbench::paths {

/// In mapped host memory. Each side writes a cache line of its own.
struct mailbox {
  /// What the host asks for when it wants the kernel to end.
  static constexpr unsigned stop = ~0U;

  alignas(128) unsigned requested;
  alignas(128) unsigned finished;
};

/// A kernel with nothing to do ends by itself, so that none outlives a stopped or blocked host.
inline constexpr std::uint64_t resident_time_out_ns = 200'000'000;

__device__ inline unsigned next_request(const volatile mailbox* mail, unsigned finished) {
  const auto start = klaunch::global_timer_ns();
  unsigned requested = finished;
  while ((requested = mail->requested) == finished) {
    if (klaunch::global_timer_ns() - start > resident_time_out_ns) return mailbox::stop;
  }
  return requested;
}

template <class Kernel>
__global__ void resident_entry(device_steps<Kernel> steps, volatile mailbox* mail,
                               unsigned finished, unsigned* grid_request) {
  // A lone block needs neither global memory nor a grid barrier to share a request.
  __shared__ unsigned block_request;
  const bool alone = gridDim.x == 1;
  volatile unsigned* request = alone ? &block_request : grid_request;
  const auto barrier = [alone] {
    alone ? __syncthreads() : cooperative_groups::this_grid().sync();
  };
  const bool leads = kernels::thread_index() == 0;
  while (true) {
    if (leads) *request = next_request(mail, finished);
    barrier();
    const unsigned requested = *request;
    if (requested == mailbox::stop) return;
    for (; finished != requested; ++finished) {
      steps.run(finished);
      barrier();
    }
    if (leads) {
      // The barrier has ordered the results for the GPU; this orders them for the host.
      __threadfence_system();
      mail->finished = finished;
    }
  }
}

/// No launches at all: one kernel stays on the GPU, and the host asks for each step with a store.
template <class Kernel>
class resident final : public launcher {
 public:
  static constexpr const char* name = "resident";
  using need = needs::body;

  resident(Kernel& kernel, const launch_site& site, std::size_t /*batch*/)
      : stream_(site.stream),
        shape_(kernel.shape()),
        steps_(kernel),
        memory_(site.device, mailboxes * mailbox_stride),
        grid_request_(site.device, 1),
        entry_(klaunch::kernel::get(site.device, resident_entry<Kernel>)) {
    require_cooperative(site.device, entry_, shape_);
  }

  void begin() override {
    // The kernel of the sample before may not have seen its stop yet.
    stream_.synchronize();
    mail_ = memory_.data() + samples_++ % mailboxes * mailbox_stride;
    mail_->requested = 0;
    mail_->finished = 0;
    // One time-out may only mean that the host thread lost its core.
    for (int attempt = 0; attempt < 3; ++attempt) {
      start();
      if (!stream_.is_idle()) return;
    }
    throw skip("launches block the host (CUDA_LAUNCH_BLOCKING, or a tool)");
  }

  void enqueue(std::size_t first, std::size_t count) override {
    for (std::size_t i = first; i != first + count; ++i)
      mail_->requested = static_cast<unsigned>(i + 1);
  }

  void wait(const klaunch::stream& /*stream*/) override {
    const unsigned requested = mail_->requested;
    for (unsigned polls = 1; mail_->finished != requested; ++polls) {
      // Rarely, since it is a driver call: throws after a fault, and revives after a time-out.
      if (polls % (1U << 24U) == 0 && stream_.is_idle()) start();
    }
  }

  void end() noexcept override { mail_->requested = mailbox::stop; }
  [[nodiscard]] bool is_stream_ordered() const override { return false; }

 private:
  // The way to host memory is up to 20% longer for some addresses, so samples take turns among
  // many.
  static constexpr std::size_t mailboxes = 128;
  static constexpr std::size_t mailbox_stride = 4096 / sizeof(mailbox) + 1;

  void start() {
    klaunch::launch_cooperative(stream_, shape_, entry_, steps_, mail_, unsigned{mail_->finished},
                                grid_request_.data());
  }

  const klaunch::stream& stream_;
  klaunch::launch_config shape_;
  device_steps<Kernel> steps_;
  klaunch::mapped_buffer<mailbox> memory_;
  volatile mailbox* mail_ = memory_.data();
  std::size_t samples_ = 0;
  klaunch::buffer<unsigned> grid_request_;
  klaunch::kernel::handle<void(device_steps<Kernel>, volatile mailbox*, unsigned, unsigned*)>
      entry_;
};

}  // namespace launchbench::paths
