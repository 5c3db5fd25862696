#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "klaunch/span.hpp"

namespace klaunch::detail {

/// Which calls wait for which, told as streams and events would tell it. A branch is a stream, and
/// any number names one. All branches start together, and the batch ends when all have ended.
class call_order {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  /// As a recorded event: the calls that a branch was behind. Valid until clear().
  struct mark {
    std::size_t first;
    std::size_t count;
  };

  struct place {
    std::size_t branch;
    /// The call before it on its branch, or none.
    std::size_t previous;
    /// The calls of other branches that it waits for.
    mark waits;
  };

  /// Puts the next call at the end of `branch`.
  void add(std::size_t branch) {
    tip& end = tip_of(branch);
    places_.push_back({branch, end.last, end.waits.empty() ? mark{0, 0} : take_waits(end)});
    end.last = places_.size() - 1;
  }
  [[nodiscard]] mark record(std::size_t branch);
  void wait(std::size_t branch, mark done);
  void clear() noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return places_.size(); }
  [[nodiscard]] const place& operator[](std::size_t call) const { return places_[call]; }
  [[nodiscard]] span<const std::size_t> calls_in(mark which) const {
    return {marked_.data() + which.first, which.count};
  }

 private:
  /// What a branch's next call will wait for.
  struct tip {
    std::size_t last = none;
    /// Ascending.
    std::vector<std::size_t> waits;
    bool has_new_waits = false;
  };

  tip& tip_of(std::size_t branch) {
    if (branch >= branches_) grow_to(branch + 1);
    return tips_[branch];
  }
  void grow_to(std::size_t branches);
  void drop_implied_waits(tip& end);
  mark take_waits(tip& end);

  std::vector<place> places_;
  std::vector<std::size_t> marked_;
  /// Those past branches_ are empty, and keep their memory.
  std::vector<tip> tips_;
  std::size_t branches_ = 0;
  std::vector<bool> is_implied_;
};

}  // namespace klaunch::detail
