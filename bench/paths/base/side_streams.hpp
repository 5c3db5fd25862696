#pragma once

#include <cstddef>
#include <klaunch/detail/driver.hpp>
#include <klaunch/klaunch.hpp>
#include <vector>

#include "bench/harness/cases/launcher.hpp"

namespace launchbench::paths {

/// A stream for each branch of a step, tied to the first with the fewest event calls that will do.
class side_streams {
 public:
  side_streams(const launch_site& site, std::size_t branches) : handles_{site.stream} {
    for (std::size_t branch = 1; branch < branches; ++branch) {
      handles_.push_back(owned_.emplace_back(site.device));
      // klaunch::event takes the time, which would slow the baseline.
      CUevent untimed = nullptr;
      cuda_.event_create(&untimed, CU_EVENT_DISABLE_TIMING);
      events_.emplace_back(site.device, untimed);
    }
  }

  cudaStream_t operator[](std::size_t branch) const { return handles_[branch]; }

  void fork() const {
    if (events_.empty()) return;
    cuda_.event_record(events_[0].get(), handles_[0]);
    for (const klaunch::stream& side : owned_)
      cuda_.stream_wait_event(side.handle(), events_[0].get(), 0);
  }

  void join() const {
    for (std::size_t side = 0; side < owned_.size(); ++side) {
      cuda_.event_record(events_[side].get(), owned_[side].handle());
      cuda_.stream_wait_event(handles_[0], events_[side].get(), 0);
    }
  }

 private:
  const klaunch::detail::driver_table& cuda_ = klaunch::detail::driver();
  std::vector<cudaStream_t> handles_;
  std::vector<klaunch::stream> owned_;
  std::vector<klaunch::detail::owned<CUevent>> events_;
};

}  // namespace launchbench::paths
