#pragma once

#include "bench/harness/cases/user_kernel.hpp"
#include "launchbench/subject.hpp"

namespace launchbench::user {

/// Checks a subject before it is timed. The subject must outlive it.
class preflight final : public user_kernel {
 public:
  explicit preflight(const subject& work) : work_(work) {}

  void check(const launch_site& site) const override;
  [[nodiscard]] trial try_out(const launch_site& site) const override;

 private:
  const subject& work_;
};

}  // namespace launchbench::user
