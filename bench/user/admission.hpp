#pragma once

#include "bench/harness/guest.hpp"
#include "launchbench/subject.hpp"

namespace launchbench::user {

/// Checks a subject before it is timed. The subject must outlive it.
class admission final : public guest {
 public:
  explicit admission(const subject& work) : work_(work) {}

  void admit(const launch_site& site) const override;
  [[nodiscard]] trial try_out(const launch_site& site) const override;

 private:
  const subject& work_;
};

}  // namespace launchbench::user
