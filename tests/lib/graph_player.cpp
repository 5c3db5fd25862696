#include "tests/lib/graph_player.hpp"

#include <deque>

#include "tests/lib/checkpoints.hpp"
#include "tests/lib/direct_calls.hpp"
#include "tests/lib/gpu/step_kernels.hpp"
#include "tests/lib/graph_script.hpp"

namespace testing_support {
namespace {

using graph_script::action;
using graph_script::operation;

class memory_and_kernels {
 public:
  memory_and_kernels() {
    for (auto* memory : {&data_, &history_}) memory->zero(stream);
    for (blend* each : blends()) blends_.push_back(klaunch::kernel::get(device, each));
  }

  template <class Calls>
  void work(Calls& calls, const operation& which) {
    const auto [size, salt, rest] = which.values;
    klaunch::launch_config config{2 + 2 * (size % 3), 1 + size / 3 % 128, rest % 2 * 4096};
    unsigned* data = region(which.region);
    const auto stir_in = [&, mark = salt](cudaStream_t into) {
      klaunch::launch(into, config, stir_, data, step_words, mark, 0);
    };
    switch (which.what) {
      case action::cooperative:
        return klaunch::launch_cooperative(calls, config, mirror_, data);
      case action::clustered:
        return klaunch::launch(calls, is_sm_90_ ? config.with_clusters(2) : config,
                               blends_[which.variant % 2], data, salt);
      case action::copy:
        return calls.copy(data + salt % 100, region(which.other), size % 1000);
      case action::box_copy:
        return calls.copy_3d(box_of(which));
      case action::memset:
        return calls.memset(data + rest % 100, static_cast<int>(salt), size % 1000);
      case action::captured:
        return calls.capture(stir_in);
      case action::called:
        return calls.call(stir_in);
      default:
        break;
    }
    // The function with its own clusters is rare, or no two steps would share a graph.
    const unsigned function = which.variant % 100 == 0 ? 6 : which.variant % 9;
    if (which.variant % 100 == 0 || function < 6)
      return klaunch::launch(calls, config, blends_[function], data, salt);
    config.dependent = is_sm_90_ && which.region == 0 && which.variant % 50 == 1;
    // A slow kernel lets one that lacks a wait overtake it.
    klaunch::launch(calls, config, stir_, data, step_words, salt, rest % 8 == 0 ? 20'000 : 0);
  }

  /// Folds the data into the history, or a later copy could hide a wrong step.
  void remember() {
    for (unsigned i = 0; i < graph_script::regions; ++i)
      klaunch::launch(stream, {4, 256}, fold_, uneven_values{}, history_.data(), 0, region(i));
  }
  std::vector<unsigned> history() { return history_.download(stream); }

  klaunch::device device = klaunch::device::get(0);
  klaunch::stream stream{device};

 private:
  unsigned* region(unsigned number) { return data_.data() + std::size_t{number} * step_words; }

  /// Up to 3 slices of 8 rows, with odd pitches, and now and then with no gaps.
  cudaMemcpy3DParms box_of(const operation& which) {
    unsigned left = which.variant;
    const auto take = [&](unsigned limit) { return std::exchange(left, left / limit) % limit; };
    const bool has_gaps = take(5) != 0;
    cudaMemcpy3DParms box{};
    box.extent = {1 + take(40), 1 + take(8), 1 + take(3)};
    const auto side = [&](unsigned* memory, cudaPitchedPtr& whole, cudaPos& start) {
      if (has_gaps) start = {take(3), take(2), take(2)};
      const std::size_t pitch = box.extent.width + (has_gaps ? 2 + take(30) : 0);
      whole = {memory, pitch, pitch, box.extent.height + (has_gaps ? 1 + take(2) : 0)};
    };
    side(region(which.region), box.dstPtr, box.dstPos);
    side(region(which.other), box.srcPtr, box.srcPos);
    return box;
  }

  klaunch::context_scope current_{device};
  bool is_sm_90_ = klaunch::missing(klaunch::features::dependent_launch, device).empty();
  klaunch::buffer<unsigned> data_{device, std::size_t{graph_script::regions} * step_words};
  klaunch::buffer<unsigned> history_{device, step_words};
  klaunch::kernel::handle<decltype(stir)> stir_ = klaunch::kernel::get(device, stir);
  klaunch::kernel::handle<decltype(fold)> fold_ = klaunch::kernel::get(device, fold);
  klaunch::kernel::handle<decltype(mirror)> mirror_ = klaunch::kernel::get(device, mirror);
  std::vector<klaunch::kernel::handle<blend>> blends_;
};

class on_streams {
 public:
  explicit on_streams(memory_and_kernels& memory) : memory_(memory) {
    for (unsigned i = 1; i < graph_script::most_branches; ++i) sides_.emplace_back(memory.device);
  }

  void operator()(const graph_script::step& step) {
    unsigned branches = 1;
    for (const operation& each : step) {
      direct_calls calls{stream(each.branch)};
      if (each.what == action::fork) {
        follow(branches++, each.branch);
      } else if (each.what == action::join) {
        follow(each.branch, each.other);
      } else if (each.what == action::record) {
        if (each.other == events_.size()) events_.emplace_back(memory_.device);
        events_[each.other].record(calls.stream);
      } else if (each.what == action::wait) {
        klaunch::detail::driver().stream_wait_event(calls.stream, events_[each.other].handle(), 0);
      } else {
        memory_.work(calls, each);
      }
    }
    while (--branches != 0) follow(0, branches);
  }

 private:
  cudaStream_t stream(unsigned branch) {
    return (branch == 0 ? memory_.stream : sides_[branch - 1]).handle();
  }
  void follow(unsigned later, unsigned earlier) {
    edge_.record(stream(earlier));
    klaunch::detail::driver().stream_wait_event(stream(later), edge_.handle(), 0);
  }

  memory_and_kernels& memory_;
  std::vector<klaunch::stream> sides_;
  std::vector<klaunch::event> events_;
  klaunch::event edge_{memory_.device};
};

void record(memory_and_kernels& memory, klaunch::queue& main, const graph_script::step& step) {
  std::deque<klaunch::queue> sides;
  std::vector<klaunch::queue::event> events;
  const auto branch = [&](unsigned number) -> klaunch::queue& {
    return number == 0 ? main : sides[number - 1];
  };
  for (const operation& each : step) {
    klaunch::queue& calls = branch(each.branch);
    if (each.what == action::fork) {
      sides.push_back(calls.fork());
    } else if (each.what == action::join) {
      calls.join(branch(each.other));
    } else if (each.what == action::record) {
      events.push_back(calls.record());
    } else if (each.what == action::wait) {
      calls.wait(events[each.other]);
    } else {
      memory.work(calls, each);
    }
  }
}

constexpr std::size_t steps_between_checks = 20;

template <class Play>
checkpoint_list checkpoints(memory_and_kernels& memory,
                            const std::vector<graph_script::step>& script, Play play) {
  checkpoint_list states;
  for (std::size_t t = 0; t < script.size(); ++t) {
    play(script[t]);
    memory.remember();
    // Replay sends new shapes in another way while the host waits after each step.
    if (t / steps_between_checks % 4 == 3) memory.stream.synchronize();
    if ((t + 1) % steps_between_checks == 0) states.push_back(memory.history());
  }
  return states;
}

}  // namespace

klaunch::replay_counters expect_replay_to_match_streams(unsigned seed, std::size_t steps,
                                                        const klaunch::replay_options& options) {
  const auto script = graph_script::draw(seed, steps);
  memory_and_kernels plain;
  const auto expected = checkpoints(plain, script, on_streams(plain));

  memory_and_kernels replayed;
  klaunch::replay step{replayed.stream, options};
  const auto states = checkpoints(replayed, script, [&](const graph_script::step& each) {
    step([&](klaunch::queue& queue) { record(replayed, queue, each); });
  });
  expect_same_checkpoints(states, expected, steps, seed);
  return step.counters();
}

}  // namespace testing_support
