#include "bench/python/session.hpp"

#include <algorithm>
#include <functional>
#include <klaunch/detail/driver.hpp>

#include "bench/harness/machine/conditions.hpp"
#include "bench/harness/machine/gpu_access.hpp"
#include "bench/harness/machine/machine.hpp"
#include "bench/harness/output/run_keys.hpp"
#include "bench/harness/system/errors.hpp"
#include "bench/harness/system/pinning.hpp"
#include "bench/python/callable_rounds.hpp"
#include "bench/python/driver_watch.hpp"
#include "bench/python/streams.hpp"
#include "bench/python/substitutes.hpp"

namespace launchbench::python {
namespace {

using subject_list = std::deque<prepared_callable>;

/// A fault sticks to the context, and would fail every later callable in the first one's place.
void require_no_fault(const std::string& culprit) {
  try {
    wait_for_current_context();
  } catch (const klaunch::error& fault) {
    if (fault.code() == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
      throw usage_error(culprit + " has left a stream capture open, in which nothing can be timed");
    throw gpu_fault(
        culprit +
        " has caused a GPU fault, after which this process cannot use the GPU: " + fault.what());
  }
}

template <class Step>
void for_each_sound(subject_list& subjects, const Step& step) {
  for (prepared_callable& each : subjects) {
    if (!each.failure.empty()) continue;
    try {
      step(each);
    } catch (const std::exception& cause) {
      each.failure = cause.what();
    }
    require_no_fault("'" + each.given.name + "'");
  }
}

/// Why the driver's calls could not be watched, if so.
std::optional<cannot_watch> with_watch(const request& wanted,
                                       const std::function<void(driver_watch&)>& work) {
  try {
    driver_watch watch(wanted.cupti_libraries);
    work(watch);
  } catch (const cannot_watch& why) {
    return why;
  }
  return std::nullopt;
}

/// After the rounds, since recording a graph's kernels changes how the driver launches it.
void count_kernels_in_graphs(subject_list& subjects, const request& wanted) {
  constexpr std::size_t calls = 4;
  const auto has_graphs = [](const prepared_callable& each) {
    return each.failure.empty() && each.seen && each.seen->per_call.graphs > 0;
  };
  if (std::none_of(subjects.begin(), subjects.end(), has_graphs)) return;
  with_watch(wanted, [&](driver_watch& watch) {
    for_each_sound(subjects, [&](prepared_callable& each) {
      if (!has_graphs(each)) return;
      set_up(each.given);
      const auto kernels = watch.kernels_run_by([&] {
        each.given.work->call(calls);
        wait_for_current_context();
      });
      if (kernels)
        each.graph_kernels =
            std::max(static_cast<double>(*kernels) / calls - each.seen->per_call.kernels, 0.0);
    });
  });
}

/// Of the first callable that was seen to launch, or else of the current context.
int gpu_in_use(const subject_list& subjects) {
  const auto& cuda = klaunch::detail::driver();
  CUcontext context = nullptr;
  for (const prepared_callable& each : subjects) {
    if (context == nullptr && each.seen) context = each.seen->context;
  }
  if (context == nullptr) cuda.ctx_get_current(&context);
  if (context == nullptr) return 0;
  const CUdevice used = klaunch::context::wrap(context).device_handle();
  for (int ordinal = klaunch::device::count() - 1; ordinal > 0; --ordinal) {
    CUdevice device = 0;
    cuda.device_get(&device, ordinal);
    if (device == used) return ordinal;
  }
  return 0;
}

void require_on(const klaunch::device& device, const prepared_callable& subject) {
  CUcontext used = subject.seen ? subject.seen->context : nullptr;
  if (used == nullptr || used == device.primary_context().handle()) return;
  throw callable_error(
      klaunch::context::wrap(used).device_handle() == device.handle()
          ? "it launches in a context of its own, and only a GPU's primary one is measured"
          : "it launches on another GPU than the first callable; measure it apart");
}

void take_censuses(subject_list& subjects, const request& wanted) {
  for_each_sound(subjects, [](prepared_callable& each) {
    set_up(each.given);
    each.seen = take_census(*each.given.work, driver_watch::take);
  });
  const klaunch::device device = open_device(gpu_in_use(subjects));
  const klaunch::context_scope current(device);
  for_each_sound(subjects, [&](prepared_callable& each) {
    require_on(device, each);
    if (!wanted.captures) return;
    set_up(each.given);
    plan_captures(each, device, driver_watch::take);
  });
}

void measure_prepared(measured_callables& found, const klaunch::device& device,
                      const request& wanted) {
  const unpin_guard unpin;
  std::optional<int> cpu;
  if (wanted.pin) cpu = pin_thread(std::nullopt, found.gpu_pci_bus_id);
  conditions surroundings(found.gpu_pci_bus_id);
  run_hooks hooks;
  hooks.pause = [&] { surroundings.look(); };
  hooks.interrupted = [&] { return wanted.attend_to_signals(), false; };
  found.run = run_callable_rounds(found.subjects, device, wanted, hooks);
  require_no_fault("a callable, or its graph (graphs=False leaves those out),");
  found.context = describe_machine(device, false);
  found.context.update(run_keys(found.run, wanted.rounds, true, cpu));
  found.context.update(surroundings.report());
}

}  // namespace

measured_callables measure_callables(const request& wanted) {
  klaunch::device::count();  // With no GPU, a callable would fail in its framework's words.
  require_no_fault("earlier work");
  measured_callables found;
  for (const named_callable& each : wanted.callables) found.subjects.push_back({each});
  // Before the pin, which the frameworks' threads and compilers would inherit.
  for_each_sound(found.subjects, [](prepared_callable& each) { warm_up(each.given); });
  bool keeps_cupti = false;
  const std::optional<cannot_watch> unwatched = with_watch(wanted, [&](driver_watch& watch) {
    keeps_cupti = !watch.can_detach();
    take_censuses(found.subjects, wanted);
  });

  const int ordinal = gpu_in_use(found.subjects);
  std::optional<host_lock> turn;
  take_turn(ordinal, turn, [&] { return wanted.attend_to_signals(), false; });
  const klaunch::device device = open_device(ordinal);
  const klaunch::context_scope current(device);
  found.gpu_pci_bus_id = device.pci_bus_id();
  for_each_sound(found.subjects, [&](prepared_callable& each) {
    check_a_call(each.given);
    size_bursts(each, device);
    if (each.launches_nothing()) return;
    if (!wanted.captures) each.no_graph = "graphs=False turns captures off";
    make_substitutes(each, device);
    settle_streams(each, unwatched ? unwatched->what() : "");
  });
  measure_prepared(found, device, wanted);
  for_each_sound(found.subjects, [](prepared_callable& each) { check_a_call(each.given); });
  count_kernels_in_graphs(found.subjects, wanted);

  found.context.update({{"device", ordinal}, {"cupti_attached", keeps_cupti}});
  // The frameworks load CUPTI whether or not they profile.
  auto& profiler = found.context["profiler"];
  if (profiler == cupti_tool && !(unwatched && unwatched->is_taken)) profiler = nullptr;
  return found;
}

}  // namespace launchbench::python
