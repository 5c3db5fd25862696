#pragma once

#include <deque>
#include <klaunch/klaunch.hpp>
#include <map>
#include <string>
#include <vector>

#include "bench/harness/cases/cases.hpp"
#include "bench/harness/sampling/rounds.hpp"
#include "bench/harness/sampling/sampler.hpp"

namespace launchbench {

/// Holds the samplers, and sends each sample to the one that its suite asks for.
class sampler_pool {
 public:
  explicit sampler_pool(klaunch::device device, std::size_t burst = burst_kernels);

  /// The result calls back into this pool.
  std::vector<scheduled_case> schedule_cases(const std::vector<case_id>& cases);
  /// For run_hooks::interleave: `places` are in the `cases` that were scheduled.
  std::vector<sample> interleave(const std::vector<case_id>& cases,
                                 const std::vector<std::size_t>& places);

 private:
  sampler& sampler_for(const suite_entry& suite, std::size_t visit);

  klaunch::device device_;
  klaunch::context_scope current_{device_};
  phase_labels labels_;
  sampler shared_;
  /// By the name of the suite whose own context they are in.
  std::map<std::string, std::deque<sampler>> apart_;
  const sampler* last_apart_ = nullptr;
};

}  // namespace launchbench
