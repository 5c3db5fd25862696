// All that is learnt of a callable, and built from it, before it is timed.
#pragma once

#include <klaunch/klaunch.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bench/python/burst.hpp"
#include "bench/python/captures.hpp"
#include "bench/python/census.hpp"
#include "bench/python/request.hpp"
#include "launchbench/subject.hpp"

namespace launchbench::python {

enum class blocking { none, waits, queue };

struct prepared_callable {
  named_callable given;
  /// Once it is set, the callable is not called again, and has no figure.
  std::string failure{};
  /// Empty if the driver's calls could not be watched.
  std::optional<census> seen{};
  std::optional<work_counts> per_call{};
  /// For each call, inside the graphs that it launches itself. Empty if they were not counted.
  std::optional<double> graph_kernels{};
  /// Empty if they were not found.
  std::vector<CUstream> streams{};
  blocking blocks = blocking::none;

  call_length length{};
  std::size_t burst = 1;
  /// For host time. Longer where a burst is limited only while the GPU stands still.
  std::size_t host_burst = 1;

  /// Chosen with the census.
  CUstream capture_from = nullptr;
  std::optional<captured_calls> one_call{};
  std::optional<captured_calls> whole_burst{};
  user::sender raw_calls{};

  /// Places in the run's record: of the callable itself, and of its graphs and raw calls.
  std::vector<std::size_t> own_cases{};
  std::vector<std::size_t> substitute_cases{};

  /// Why a figure is missing, as clauses. Empty for one that can be measured.
  std::string no_gpu_time{};
  std::string no_graph{};
  std::string no_raw_calls{};
  /// What a reader of its figures must know, as sentences.
  std::vector<std::string> notes{};

  [[nodiscard]] bool launches_nothing() const { return per_call && per_call->total() == 0; }

  /// Does `action` with the callable, unless that has failed before. Throws if it does, or has.
  template <class Action>
  void use(const Action& action) {
    if (!failure.empty()) throw callable_error(failure);
    try {
      action(*given.work);
    } catch (const callable_error& cause) {
      failure = cause.what();
      throw;
    }
  }
};

/// `driver_call` is the one that waits, if that is known.
std::string why_it_waits(const std::string& driver_call);

/// The user's, with the GPU idle before and after it.
void set_up(const named_callable& given);

/// Compilation, autotuning and the loading of modules.
void warm_up(const named_callable& given);

/// The user's check, after the set-up and one call. Throws callable_error.
void check_a_call(const named_callable& given);

/// Finds whether and when the host blocks. With no census, `streams` are then only a guess.
void size_bursts(prepared_callable& subject, const klaunch::device& device);

/// A guess stands only if a capture has followed those streams. `unwatched` says why there is no
/// census, if there is none.
void settle_streams(prepared_callable& subject, const std::string& unwatched);

}  // namespace launchbench::python
