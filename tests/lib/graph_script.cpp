#include "tests/lib/graph_script.hpp"

#include <algorithm>

#include "tests/lib/dice.hpp"

namespace testing_support::graph_script {
namespace {

/// Follows the order with vector clocks. It adds a wait only where two uses of a region would race,
/// so the result depends on the forks, joins and waits that chance has put there.
class step_writer {
 public:
  explicit step_writer(dice& chance) : chance_(chance) {}

  step write(unsigned length, unsigned branches, bool has_long_runs) && {
    unsigned branch = 0;
    for (unsigned i = 0; i < length; ++i) {
      if (chance_.below(has_long_runs ? 30 : 2) == 0) {
        add_order(branch, branches);
        branch = chance_.below(clocks_.size());
      }
      add_work(branch, has_long_runs);
    }
    return std::move(step_);
  }

 private:
  using clock = std::array<unsigned, most_branches>;
  struct use {
    unsigned branch;
    unsigned time;
    unsigned event;
  };

  void add_order(unsigned branch, unsigned branches) {
    const unsigned choice = chance_.below(3);
    if (choice == 0 || clocks_.size() == 1) {
      for (unsigned n = 1 + chance_.below(branches); n != 0 && clocks_.size() < branches; --n) {
        step_.push_back({action::fork, branch, static_cast<unsigned>(clocks_.size()), 0, 0, {}});
        clocks_.push_back(clocks_[branch]);
      }
    } else if (choice == 1) {
      const unsigned other = chance_.below(clocks_.size());
      step_.push_back({action::join, branch, other, 0, 0, {}});
      catch_up(branch, clocks_[other]);
    } else {
      record(branch);
      wait(chance_.below(clocks_.size()), chance_.below(events_.size()));
    }
  }

  void add_work(unsigned branch, bool has_long_runs) {
    constexpr unsigned other_kinds =
        static_cast<unsigned>(action::called) - static_cast<unsigned>(action::launch);
    const bool is_launch = chance_.below(has_long_runs ? 40 : 3) != 0;
    const auto what = static_cast<action>(static_cast<unsigned>(action::launch) +
                                          (is_launch ? 0 : 1 + chance_.below(other_kinds)));
    const unsigned region =
        (chance_.below(4) == 0 && !has_long_runs ? chance_.any() : branch) % regions;
    const bool is_copy = what == action::copy || what == action::box_copy;
    const unsigned source = is_copy ? (region + 1 + chance_.below(regions - 1)) % regions : region;
    for (const unsigned each : {region, source}) {
      const use& last = uses_[each];
      if (clocks_[branch][last.branch] < last.time) wait(branch, last.event);
    }
    step_.push_back({what, branch, source, region, chance_.any(), {}});
    const unsigned time = ++clocks_[branch][branch];
    uses_[region] = uses_[source] = {branch, time, record(branch)};
  }

  unsigned record(unsigned branch) {
    const auto event = static_cast<unsigned>(events_.size());
    step_.push_back({action::record, branch, event, 0, 0, {}});
    events_.push_back(clocks_[branch]);
    return event;
  }
  void wait(unsigned branch, unsigned event) {
    step_.push_back({action::wait, branch, event, 0, 0, {}});
    catch_up(branch, events_[event]);
  }
  void catch_up(unsigned branch, const clock& seen) {
    for (unsigned i = 0; i < most_branches; ++i)
      clocks_[branch][i] = std::max(clocks_[branch][i], seen[i]);
  }

  dice& chance_;
  step step_;
  std::vector<clock> clocks_{clock{}};
  std::vector<clock> events_;
  std::array<use, regions> uses_{};
};

step new_step(dice& chance) {
  const bool has_long_runs = chance.below(3) == 0;
  const unsigned branches = std::array{1U, 3U, 6U, 6U, most_branches}[chance.below(5)];
  return step_writer(chance).write(chance.below(has_long_runs ? 100 : 24), branches, has_long_runs);
}

}  // namespace

std::vector<step> draw(unsigned seed, std::size_t steps) {
  dice chance(seed);
  std::vector<step> recurring(30);
  for (step& each : recurring) each = new_step(chance);

  std::vector<step> script;
  for (std::size_t t = 0; t < steps; ++t) {
    const unsigned novelty = chance.below(6);
    step& known = recurring[(t / 100 + chance.below(3)) % recurring.size()];
    step fresh = novelty == 0 ? new_step(chance) : known;
    step& next = novelty < 3 ? fresh : known;
    for (operation& each : next) {
      if (novelty == 0 || chance.below(2) == 0) each.values[chance.below(3)] = chance.any();
      if (novelty < 3 && each.what == action::launch) each.variant = chance.any();
    }
    script.push_back(next);
  }
  return script;
}

}  // namespace testing_support::graph_script
