#include "tests/lib/random_steps.hpp"

#include <array>
#include <exception>

#include "tests/lib/checkpoints.hpp"
#include "tests/lib/dice.hpp"
#include "tests/lib/direct_calls.hpp"
#include "tests/lib/gpu/step_kernels.hpp"
#include "tests/support/helpers.hpp"

namespace testing_support {
namespace {

enum class kind {
  plain,
  dependent,
  clustered,
  folded,
  cooperative,
  from_module,
  copy,
  download,
  upload,
  memset,
  foreign,
  count
};

/// Each has a value of its own, so that a step can change one and no other.
enum field : std::size_t { grid, block, shared, target, source, length, seasoning, delay, fields };

struct operation {
  kind what;
  std::array<unsigned, fields> values;
};

struct scripted_step {
  std::vector<operation> operations;
  bool throws;
  /// Launched on the stream itself, after the step.
  std::vector<operation> after;
};

/// Shapes recur in phases, more of them than the cache holds; some appear only once.
std::vector<scripted_step> make_script(unsigned seed, std::size_t steps) {
  dice chance(seed);
  const auto new_shape = [&](std::size_t longest) {
    std::vector<operation> shape(chance.below(longest + 1));
    for (operation& each : shape) {
      each.what = static_cast<kind>(chance.below(static_cast<std::size_t>(kind::count)));
      for (unsigned& value : each.values) value = chance.any();
    }
    return shape;
  };
  std::vector<std::vector<operation>> recurring(40);
  for (auto& shape : recurring) shape = new_shape(14);

  std::vector<scripted_step> script;
  for (std::size_t t = 0; t < steps; ++t) {
    auto& shape = recurring[(t / 50 + chance.below(5)) % recurring.size()];
    for (operation& each : shape) {
      // None, one or several.
      for (unsigned changes = std::array{0U, 1U, 1U, 8U}[chance.below(4)]; changes != 0; --changes)
        each.values[chance.below(fields)] = chance.any();
    }
    script.push_back({chance.below(10) == 0 ? new_shape(14) : shape, chance.below(25) == 0,
                      new_shape(chance.below(8) == 0 ? 2 : 0)});
  }
  return script;
}

class player {
 public:
  player() {
    for (auto* memory : {&data_, &history_}) memory->zero(stream);
    counter_.zero(stream);
    std::fill_n(pinned_.data(), step_words, 1U);
  }

  template <class Calls>
  void play(Calls& calls, const std::vector<operation>& operations) {
    for (const operation& each : operations) play_one(calls, each);
  }

  /// Folds the data into the history, or a later memset could hide a wrong step.
  void remember() {
    for (std::size_t part = 0; part < data_.size(); part += step_words)
      klaunch::launch(stream, {4, 256}, fold_, uneven_values{}, history_.data(), 0,
                      data_.data() + part);
  }

  std::vector<unsigned> everything() {
    std::vector<unsigned> all = data_.download(stream);
    for (const unsigned word : history_.download(stream)) all.push_back(word);
    all.insert(all.end(), pinned_.data(), pinned_.data() + step_words);
    all.push_back(static_cast<unsigned>(counter_.download(stream).front()));
    return all;
  }

  klaunch::device device = klaunch::device::get(0);
  klaunch::stream stream{device};

 private:
  template <class Calls>
  void play_one(Calls& calls, const operation& which) {
    const auto below = [&](field part, unsigned limit) { return which.values[part] % limit; };
    klaunch::launch_config config{4 + 4 * below(grid, 2), 1 + below(block, 128),
                                  below(shared, 3) * 4096};
    unsigned* low = data_.data() + below(target, step_words);
    unsigned* high = data_.data() + 2 * std::size_t{step_words} + below(source, step_words);
    // Copies and memsets start at any byte.
    char* low_byte = reinterpret_cast<char*>(low) + below(target, 3);
    const unsigned count = below(length, step_words);
    const std::size_t bytes = below(length, 4 * step_words);
    const unsigned salt = below(seasoning, 1U << 30U);
    const unsigned delay_ns = below(delay, 50) == 0 ? 300'000 : 0;
    uneven_values uneven{static_cast<char>(below(source, 100)), {}};
    uneven.halves[below(source, 6)] = static_cast<unsigned short>(below(source, 65536));

    config.dependent = which.what == kind::dependent && is_sm_90_;
    if (which.what == kind::clustered && is_sm_90_) config.cluster = 2;
    switch (which.what) {
      case kind::folded:
        return klaunch::launch(calls, config, fold_, uneven, history_.data(), salt, low + count);
      case kind::cooperative:
        return klaunch::launch_cooperative(calls, config, mirror_, low);
      case kind::from_module:
        return klaunch::launch(calls, config, add_, counter_.data(), salt);
      case kind::copy:
        return calls.copy(low_byte, high, bytes);
      case kind::download:
        return calls.copy(pinned_.data(), low, bytes);
      case kind::upload:
        return calls.copy(high, pinned_.data(), bytes);
      case kind::memset:
        return calls.memset(low_byte, static_cast<int>(salt), bytes);
      case kind::foreign:
        // Now and then, as many nodes with other attributes, or of another type.
        if (is_sm_90_ && below(delay, 16) == 0) config.cluster = 2 + 2 * below(source, 2);
        return calls.capture([&](cudaStream_t into) {
          klaunch::launch(into, config, stir_, low, count, salt, 0);
          if (below(delay, 16) == 1) return direct_calls{into}.memset(high, 1, 4);
          klaunch::launch(into, config, stir_, high, count, salt, 0);
        });
      default:
        return klaunch::launch(calls, config, stir_, low, count, salt, delay_ns);
    }
  }

  klaunch::context_scope current_{device};
  bool is_sm_90_ = klaunch::missing(klaunch::features::dependent_launch, device).empty();
  klaunch::buffer<unsigned> data_{device, std::size_t{4} * step_words};
  klaunch::buffer<unsigned> history_{device, step_words};
  klaunch::buffer<unsigned long long> counter_{device, 1};
  klaunch::mapped_buffer<unsigned> pinned_{device, step_words};
  klaunch::kernel::handle<decltype(stir)> stir_ = klaunch::kernel::get(device, stir);
  klaunch::kernel::handle<decltype(fold)> fold_ = klaunch::kernel::get(device, fold);
  klaunch::kernel::handle<decltype(mirror)> mirror_ = klaunch::kernel::get(device, mirror);
  using adder = void(unsigned long long*, unsigned long long);
  klaunch::kernel::handle<adder> add_ =
      klaunch::module::load(device, image_file("fatbin")).kernel<adder>("add");
};

struct abandoned : std::exception {};

template <class PlayStep>
checkpoint_list checkpoints(player& on, const std::vector<scripted_step>& script,
                            const PlayStep& play_step) {
  checkpoint_list states;
  direct_calls direct{on.stream};
  for (std::size_t t = 0; t < script.size(); ++t) {
    play_step(script[t]);
    on.play(direct, script[t].after);
    on.remember();
    if (t % 50 == 49) states.push_back(on.everything());
  }
  return states;
}

}  // namespace

klaunch::replay_counters expect_replay_to_match_direct_launches(unsigned seed, std::size_t steps) {
  const auto script = make_script(seed, steps);
  player plain;
  direct_calls direct{plain.stream};
  const auto expected = checkpoints(plain, script, [&](const scripted_step& each) {
    if (!each.throws) plain.play(direct, each.operations);
  });

  player replayed;
  klaunch::replay step{replayed.stream, {6, 1}};
  const auto states = checkpoints(replayed, script, [&](const scripted_step& each) {
    const auto record = [&](klaunch::queue& queue) {
      replayed.play(queue, each.operations);
      if (each.throws) throw abandoned();
    };
    if (each.throws) {
      EXPECT_THROW(step(record), abandoned);
    } else {
      step(record);
    }
  });
  expect_same_checkpoints(states, expected, steps, seed);
  return step.counters();
}

}  // namespace testing_support
