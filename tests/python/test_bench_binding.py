"""`bench` through the real binding and harness, on a stand-in GPU whose times mean nothing."""

import ctypes
import fcntl
import gc
import itertools
import multiprocessing
import os
import pickle
import re
import signal
import sys
import textwrap
import threading
import time
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from launchbench import CallableError, LaunchbenchError, bench
from launchbench.callables import run
from launchbench.callables.result import Result
from launchbench.errors import ExitStatus
from launchbench.read.callables import parts_of
from launchbench.read.results import read_results, results_of
from support import BIN, execute, strict_json

TWIN, STAND_IN = BIN / "test-python.so", BIN / "libstand_in_gpu.so"
GPU_LOCK = "launchbench-gpu-FFFF:FF:00.0.lock"
SUITES = "enqueue", "device", "throughput", "round_trip"
MEASURES = {"host", "gpu", "sustained", "latency", "graph", "raw_host", "framework"}
ILLEGAL_ADDRESS = 700
PATIENCE_S = 60


class State(ctypes.Structure):
    """gpu_state in tests/bench_python/stand_in_gpu.cpp."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "fault",
            "queue_depth",
            "launches_block",
            "cupti_is_taken",
            "cupti_refuses_domain",
            "cupti_version",
            "total",
            "floor_launches",
            "subscribers",
            "finalizations",
            "cupti_is_attached",
            "harness_launches_under_cupti",
        )
    )


class Framework:
    """What a callable can do to the stand-in GPU."""

    def __init__(self):
        self.library = ctypes.CDLL(str(STAND_IN))
        self.library.stand_in_state.restype = ctypes.POINTER(State)
        self.state = self.library.stand_in_state().contents
        self.do("reset")
        self.stream = self.new_stream()

    def do(self, name, *arguments):
        if status := getattr(self.library, f"stand_in_{name}")(*arguments):
            raise RuntimeError(f"CUDA error {status}")

    def count(self, name):
        return getattr(self.library, f"stand_in_{name}")()

    def new_stream(self):
        stream = ctypes.c_void_p()
        self.do("create_stream", ctypes.byref(stream))
        return stream

    def launch(self, amount=1):
        self.launch_on(self.stream, amount)

    def launch_on(self, stream, amount=1):
        self.do("launch", stream, amount)

    def zero(self):
        self.state.total = 0

    def is_in(self, phase):
        """A test of whether a call falls in that phase of `bench`."""
        return {
            "warm-up": lambda: True,
            "census": lambda: self.state.subscribers,
            "gate": lambda: self.count("is_held"),
            "capture": lambda: self.count("captures"),
            "rounds": lambda: self.state.floor_launches,
            "gated rounds": lambda: self.state.floor_launches and self.count("is_held"),
            "shared burst": self._shared_burst_test(),
        }[phase]

    def _shared_burst_test(self):
        """There the floor's launches come a few at a time, between the callable's."""
        before = slices = 0

        def test():
            nonlocal before, slices
            slices += 0 < self.state.floor_launches - before < 128
            before = self.state.floor_launches
            return slices > 2

        return test

    def once_in(self, phase, action):
        """A callable that launches, and does `action` in one call."""
        is_due, actions = self.is_in(phase), [action]

        def work():
            self.launch()
            if actions and is_due():
                actions.pop()()

        return work


class ModelError(Exception):
    pass


class Output:
    """A result that can be watched for its end."""


def raising(error):
    def action():
        raise error

    return action


def quick(callables, **options):
    return bench(callables, **{"rounds": 1, "seconds": 0.001} | options)


def failure_of(callables, **options):
    with pytest.raises(CallableError) as caught:
        quick(callables, **options)
    assert caught.value.status == ExitStatus.FINDING
    return caught.value


def context_of(result):
    return result.document["context"]


def rows_of(result, name):
    return [row for row in result.document["benchmarks"] if row["name"] == name]


def is_locked(lock):
    with Path(lock).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def signal_handlers():
    """As the C library has them: `signal.getsignal` knows only of those that Python has set."""
    handlers = {}
    for number in signal.valid_signals():
        action = (ctypes.c_void_p * 32)()
        assert ctypes.CDLL(None).sigaction(int(number), None, action) == 0
        handlers[number] = action[0]
    return handlers, signal.pthread_sigmask(signal.SIG_BLOCK, [])


@contextmanager
def handling(number, handler):
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def alarms(handler):
    with handling(signal.SIGALRM, handler):
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


@pytest.fixture
def cuda(monkeypatch, tmp_path):
    """However a test's `bench` ends, it must leave the process as it was, and fit for another."""
    monkeypatch.setenv("LAUNCHBENCH_PYTHON_LIBRARY", str(TWIN))
    monkeypatch.setenv("LAUNCHBENCH_LOCK_DIR", str(tmp_path))
    monkeypatch.setattr(run, "cupti_libraries", lambda: [str(STAND_IN)])
    # Another test may have imported a real one, which must not be handed made-up streams.
    for name in "torch", "cupy":
        monkeypatch.delitem(sys.modules, name, raising=False)
    framework = Framework()
    before = signal_handlers(), os.sched_getaffinity(0)
    yield framework
    assert (signal_handlers(), os.sched_getaffinity(0)) == before
    assert not [lock for lock in tmp_path.glob("*.lock") if is_locked(lock)]
    assert framework.state.subscribers == framework.count("is_held") == 0
    assert framework.count("captures") == 0
    framework.do("reset")
    monkeypatch.setattr(run, "cupti_libraries", lambda: [str(STAND_IN)])
    assert quick({"again": framework.launch})["again"].missing == {}


@pytest.fixture
def no_cupti(cuda, monkeypatch):
    monkeypatch.setattr(run, "cupti_libraries", lambda: ["/absent/libcupti.so"])


@pytest.fixture
def torch(cuda, monkeypatch):
    """Like PyTorch, it has a current stream, and begins and ends captures itself."""
    streams = [0]

    @contextmanager
    def scope(stream):
        streams.append(stream)
        try:
            yield
        finally:
            streams.pop()

    def current():
        return ctypes.c_void_p(streams[-1])

    module = SimpleNamespace(
        __version__="9.9",
        inference_mode=nullcontext,
        add=lambda: cuda.launch_on(current()),
        cuda=SimpleNamespace(
            is_initialized=lambda: True,
            current_stream=lambda: SimpleNamespace(cuda_stream=streams[-1]),
            ExternalStream=int,
            empty_cache=lambda: None,
            stream=scope,
            CUDAGraph=lambda: SimpleNamespace(
                capture_begin=lambda **_: cuda.do("begin_capture", current()),
                capture_end=lambda: cuda.do("end_capture", current()),
            ),
        ),
    )
    monkeypatch.setitem(sys.modules, "torch", module)
    yield module
    assert streams == [0]


@pytest.fixture
def two_cores():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    return os.sched_getaffinity(0)


def test_each_callable_has_every_round_of_every_suite_and_path(cuda):
    result = bench({"one": cuda.launch, "ein ä": cuda.launch}, rounds=2)
    paths = "python", "driver", "graph"
    names = ["/".join(each) for each in itertools.product(SUITES, paths, result)]
    names += [f"{suite}/driver/count" for suite in SUITES]
    rows = [(row["name"], row.get("round")) for row in result.document["benchmarks"]]
    assert list(result) == ["one", "ein ä"]
    assert sorted(rows) == sorted(itertools.product(names, (0, 1)))
    wanted = {"rounds_planned": 2, "rounds_finished": 2, "run_end": "complete", "device": 0}
    assert wanted.items() <= context_of(result).items()
    assert context_of(result)["gpu_name"] == "stand-in"


def test_a_rounds_host_time_is_the_mean_of_parts_that_all_its_paths_share(cuda):
    cases = results_of(quick({"one": cuda.launch, "other": cuda.launch}).document).cases
    in_parts = {str(case.name): (case, parts) for case in cases if (parts := parts_of(case))}
    own = {f"enqueue/{path}/{name}" for path in ("python", "driver") for name in ("one", "other")}
    assert in_parts.keys() == own | {"enqueue/driver/count"}
    assert len({tuple(parts) for _, parts in in_parts.values()}) == 1
    for case, parts in in_parts.values():
        assert case.rounds == {0: pytest.approx(sum(parts.values()) / len(parts))}


def test_a_saved_result_reads_back_with_its_skips_and_failures(cuda):
    callables = {"sound": cuda.launch, "idle": lambda: None, "broken": raising(ModelError())}
    result = failure_of(callables).result
    result.save("out.json")
    assert strict_json() == result.document
    cases = read_results(Path("out.json")).cases
    assert cases == results_of(result.document).cases
    assert {case.status for case in cases} == {"measured", "skipped", "error"}
    assert dict(Result(strict_json())) == dict(result)


def test_kernels_are_counted_for_each_call_and_refused_launches_are_not(cuda):
    turns = itertools.cycle([1, 2])

    def launching(times):
        return lambda: [cuda.launch() for _ in range(times())]

    result = quick(
        {
            "three": launching(lambda: 3),
            "varying": launching(turns.__next__),
            "retrying": lambda: (cuda.count("refuse_launch"), cuda.launch()),
        }
    )
    assert [cost.kernels for cost in result.values()] == [3, 1.5, 1]
    assert result["three"].missing == {}
    assert "same work" in result["varying"].missing["raw_host"]


def test_a_callable_that_launches_nothing_has_only_a_host_time(cuda):
    cost = quick({"idle": lambda: None}, setup=cuda.launch)["idle"]
    assert (cost.kernels, cost.limited_by) == (0, "nothing")
    assert cost.missing == dict.fromkeys(MEASURES - {"host"}, "it launches nothing on the GPU")


def test_a_callable_named_count_leaves_the_floor_its_rows(cuda):
    result = quick({"count": cuda.launch})
    assert result["count"].missing.keys() == {"raw_host"}
    assert len(rows_of(result, "enqueue/driver/count")) == 1
    [floor] = rows_of(failure_of({"count": raising(ModelError())}).result, "enqueue/driver/count")
    assert floor["round"] == 0


def test_with_graphs_off_nothing_is_captured(cuda):
    work = cuda.once_in("capture", lambda: pytest.fail("it was captured"))
    missing = quick({"work": work}, graphs=False)["work"].missing
    assert missing == dict.fromkeys(("graph", "raw_host"), "graphs=False turns captures off")


def test_a_callable_that_waits_has_no_gpu_time_and_is_never_captured(cuda):
    work = cuda.once_in("capture", lambda: pytest.fail("it was captured"))
    cost = quick({"waits": lambda: (work(), cuda.do("wait"))})["waits"]
    why = "it waits for the GPU inside the call (cuStreamSynchronize)"
    assert [cost.missing[each] for each in ("gpu", "graph", "raw_host")] == [why] * 3
    assert cost.limited_by == "waits"


def test_a_shallow_queue_shortens_the_burst(cuda):
    cuda.state.queue_depth = 5
    result = quick({"work": cuda.launch})
    assert context_of(result)["kernel_bursts"]["work"] <= 5
    assert "gpu" not in result["work"].missing


def test_a_call_that_overfills_the_queue_has_no_gpu_time(cuda):
    cuda.state.queue_depth = 512
    cost = quick({"long": lambda: [cuda.launch() for _ in range(513)]})["long"]
    assert (cost.kernels, cost.limited_by) == (513, "queue")
    assert cost.missing["gpu"] == "one call overfills the launch queue"


def test_launches_that_block_are_named_as_the_cause(cuda):
    cuda.state.launches_block = True
    assert "CUDA_LAUNCH_BLOCKING" in quick({"work": cuda.launch})["work"].missing["gpu"]


def test_streams_that_cannot_be_held_or_captured_are_explained(cuda):
    other = cuda.new_stream()
    turns = itertools.cycle([cuda.stream, other])
    result = quick(
        {
            "default": lambda: cuda.launch_on(None),
            "two": lambda: (cuda.launch(), cuda.launch_on(other)),
            "changing": lambda: cuda.launch_on(next(turns)),
            "allocating": lambda: (cuda.do("call", b"cuMemAlloc_v2"), cuda.launch()),
        }
    )
    calls = context_of(result)["python_calls"]
    assert [calls[name]["streams"] for name in result] == [1, 2, None, 1]
    assert [name for name in result if "gpu" in result[name].missing] == ["changing"]
    assert "not use the same one in every call" in result["changing"].missing["gpu"]
    assert "default stream, which cannot be captured" in result["default"].missing["graph"]
    assert "a stream of its own" in result["two"].missing["graph"]
    assert "it calls cuMemAlloc," in result["allocating"].missing["graph"]


def test_the_gpu_is_the_first_callables_and_another_is_refused(cuda):
    def on(device):
        return lambda: (cuda.do("use", device), cuda.launch_on(None))

    error = failure_of({"first": on(1), "second": on(0)})
    assert str(error).startswith("'second': it launches on another GPU")
    assert context_of(error.result)["device"] == 1


def test_a_frameworks_own_capture_is_taken_over(cuda, torch):
    result = quick({"add": torch.add}, setup=cuda.zero, check=lambda: cuda.state.total == 1)
    assert result["add"].missing == {}
    assert context_of(result)["python_packages"]["torch"] == "9.9"


def test_a_graph_that_misses_a_kernel_is_not_timed(cuda, torch):
    missing = quick({"work": lambda: (torch.add(), cuda.launch())})["work"].missing
    assert "misses some of its work" in missing["graph"]


def test_an_error_in_a_capture_costs_only_the_graph(cuda, torch):
    def work():
        torch.add()
        if cuda.count("captures"):
            raise ModelError("not here")

    why = "in a capture, it raised ModelError: not here"
    assert quick(work)["work"].missing == {"graph": why, "raw_host": why}


def test_what_a_call_launches_before_it_raises_in_a_capture_takes_effect(cuda):
    calls, work = [], cuda.once_in("capture", raising(ModelError()))
    assert "graph" in quick({"work": lambda: (calls.append(1), work())})["work"].missing
    assert cuda.state.total == len(calls)


@pytest.mark.parametrize(
    "phase", ["warm-up", "census", "gate", "rounds", "gated rounds", "shared burst"]
)
def test_a_callable_that_raises_once_loses_all_its_figures_and_no_others(cuda, phase):
    raised, calls_after = ModelError("\n first line\nsecond line"), []

    def fail():
        calls_after.clear()
        raise raised

    work = cuda.once_in(phase, fail)
    error = failure_of({"broken": lambda: (calls_after.append(1), work()), "sound": cuda.launch})
    assert str(error).startswith("'broken': it raised ModelError: first line (this error's")
    assert error.__cause__ is raised
    assert traceback.extract_tb(raised.__traceback__)[-1].name == "fail"
    assert not calls_after
    assert error.result["broken"].missing.keys() == MEASURES
    assert error.result["sound"].missing == {}
    rows = error.result.document["benchmarks"]
    assert not [row for row in rows if row["name"].endswith("/broken") and "round" in row]


@pytest.mark.parametrize(
    ("part", "phase"),
    [*itertools.product(["setup", "check"], ["warm-up", "rounds"]), ("setup", "census")],
)
def test_a_setup_or_check_that_raises_is_blamed(cuda, part, phase):
    raised = ModelError("no")
    hooks = {part: {"broken": cuda.once_in(phase, raising(raised))}}
    error = failure_of({"broken": cuda.launch, "sound": cuda.launch}, **hooks)
    assert str(error).startswith(f"'broken': its {part} raised ModelError: no (")
    assert error.__cause__ is raised
    assert error.result["broken"].missing.keys() == MEASURES
    assert error.result["sound"].missing == {}


def test_every_failure_is_named_in_text_that_a_file_can_hold(cuda):
    class WordlessError(Exception):
        def __str__(self):
            raise ValueError

    errors = {"a": ModelError("\0\udc80é"), "b": WordlessError(), "c": ModelError("x" * 9999)}
    error = failure_of({name: raising(each) for name, each in errors.items()})
    first, second, third = str(error).split("; ")
    assert (first, second) == ("'a': it raised ModelError: ??é", "'b': it raised WordlessError")
    assert third.endswith("xxx")
    assert len(third) < 400
    assert error.__cause__ is errors["a"]


@pytest.mark.parametrize("verdict", [None, True, [0]])
def test_a_check_passes_with_none_or_a_true_value(cuda, verdict):
    assert quick({"work": cuda.launch}, check=lambda: verdict)["work"].missing == {}


@pytest.mark.parametrize("verdict", [False, 0, ""])
def test_a_check_fails_with_any_other_false_value(cuda, verdict):
    error = failure_of({"work": cuda.launch}, check=lambda: verdict)
    assert (str(error), error.__cause__) == ("'work': its check fails", None)


def test_a_check_gets_the_result_only_if_it_asks(cuda):
    given = {"asks": set(), "default": set()}
    checks = {"asks": given["asks"].add, "default": lambda own="own": given["default"].add(own)}
    quick(dict.fromkeys(checks, lambda: cuda.launch() or "result"), check=checks)
    assert given == {"asks": {"result"}, "default": {"own"}}


def test_a_check_sees_one_call_after_the_setup_in_each_form_and_at_the_end(cuda):
    seen = []
    quick(
        lambda: cuda.launch(7),
        setup=cuda.zero,
        check=lambda: seen.append((cuda.state.total, cuda.state.floor_launches > 0)),
    )
    # From Python, as a graph and as raw calls; then from Python after the rounds.
    assert seen == [(7, False)] * 3 + [(7, True)]


def test_a_graph_that_fails_the_check_costs_only_its_own_figures(cuda):
    def partly_on_the_host():
        cuda.state.total += 1
        cuda.launch()

    result = quick(partly_on_the_host, setup=cuda.zero, check=lambda: cuda.state.total == 2)
    why = "as a graph, its check fails"
    assert result["partly_on_the_host"].missing == {"graph": why, "raw_host": why}


def test_no_timed_call_follows_another_callables_setup(cuda):
    state, wrong, setups = {}, set(), []

    def setup_of(name):
        return lambda: (state.update(ready=name), setups.append(cuda.state.floor_launches))

    def work_of(name):
        def work():
            cuda.launch()
            if cuda.state.floor_launches and state["ready"] != name:
                wrong.add(name)

        return work

    quick({n: work_of(n) for n in "ab"}, setup={n: setup_of(n) for n in "ab"}, rounds=2)
    assert not wrong
    assert len(set(setups)) > 2 * len(SUITES)


@pytest.mark.parametrize(
    "phase", ["warm-up", "census", "gate", "capture", "gated rounds", "shared burst"]
)
@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_an_interruption_comes_through_as_itself(cuda, torch, kind, phase):
    raised, is_due, calls_after = kind(5), cuda.is_in(phase), []

    def work():
        torch.add()
        if calls_after or is_due():
            calls_after.append("interrupted")
            raise raised

    with pytest.raises(kind) as caught:
        quick({"other": lambda: calls_after and calls_after.append("other"), "work": work})
    assert caught.value is raised
    assert calls_after == ["interrupted"]


@pytest.mark.parametrize("part", ["setup", "check"])
def test_an_interruption_of_a_setup_or_check_comes_through_too(cuda, part):
    with pytest.raises(SystemExit, match="5"):
        quick(cuda.launch, **{part: cuda.once_in("rounds", lambda: sys.exit(5))})


@pytest.mark.parametrize("phase", ["warm-up", "capture", "rounds"])
def test_a_real_sigint_is_a_keyboard_interrupt(cuda, phase):
    work = cuda.once_in(phase, lambda: signal.raise_signal(signal.SIGINT))
    with handling(signal.SIGINT, signal.default_int_handler), pytest.raises(KeyboardInterrupt):
        quick(work)


def test_a_signal_is_noticed_while_no_python_code_runs(cuda):
    """A built-in callable runs no handler. One that ran after the rounds would find no lock."""

    def interrupt_the_rounds(*_):
        if cuda.state.floor_launches:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise SystemExit(is_locked(GPU_LOCK))

    with alarms(interrupt_the_rounds), pytest.raises(SystemExit, match="True"):
        bench(int, rounds=1, seconds=PATIENCE_S)


def test_a_wait_for_the_gpus_lock_can_be_interrupted(cuda, capfd):
    def interrupt_the_wait(*_):
        if "waiting for another run" in capfd.readouterr().err:
            raise TimeoutError("the handler's")

    with Path(GPU_LOCK).open("ab") as other_run:
        fcntl.flock(other_run, fcntl.LOCK_EX)
        with alarms(interrupt_the_wait), pytest.raises(TimeoutError, match="the handler's"):
            quick(cuda.launch)
    assert cuda.state.floor_launches == 0


@pytest.mark.parametrize("pin", [True, False])
def test_only_the_rounds_are_pinned_and_they_hold_the_gpus_lock(cuda, two_cores, pin):
    seen = {}

    def noting(phase):
        return cuda.once_in(
            phase, lambda: seen.update({phase: (os.sched_getaffinity(0), is_locked(GPU_LOCK))})
        )

    core = context_of(quick({p: noting(p) for p in ("warm-up", "rounds")}, pin=pin))["pinned_cpu"]
    assert (core is not None) == pin
    assert seen == {"warm-up": (two_cores, False), "rounds": ({core} if pin else two_cores, True)}


@pytest.mark.parametrize("ending", [None, ModelError, KeyboardInterrupt])
def test_a_thread_started_in_the_rounds_gets_its_cores_back(cuda, two_cores, ending):
    with ThreadPoolExecutor(1) as pool:

        def start_thread():
            cores.append(pool.submit(os.sched_getaffinity, 0).result())
            if ending:
                raise ending

        cores = []
        with suppress(CallableError, KeyboardInterrupt):
            quick(cuda.once_in("rounds", start_thread))
        assert len(cores[0]) == 1
        assert pool.submit(os.sched_getaffinity, 0).result() == two_cores


@pytest.mark.parametrize("ending", [None, ModelError, KeyboardInterrupt])
def test_no_reference_is_left_or_lost(cuda, ending):
    shared, alive = Output(), weakref.WeakSet()

    def end():
        if ending:
            raise ending

    def fresh():
        alive.add(output := Output())
        return output

    launch = cuda.once_in("rounds", end)
    callables = {"shared": lambda: launch() or shared, "fresh": lambda: cuda.launch() or fresh()}
    hooks = {"check": lambda _: True, "setup": lambda: shared}
    watched = [shared, *callables.values(), *hooks.values()]
    before = list(map(sys.getrefcount, watched))
    with suppress(CallableError, KeyboardInterrupt):
        quick(callables, **hooks)
    gc.collect()
    assert list(map(sys.getrefcount, watched)) == before
    assert not alive


def test_an_error_that_is_kept_keeps_no_output_alive(cuda):
    alive = weakref.WeakSet()

    def work():
        cuda.launch()
        alive.add(output := Output())
        return output

    error = failure_of(work, check=lambda _: not cuda.state.floor_launches)
    assert not alive
    assert error.__traceback__ is not None


def test_a_run_leaves_no_cuda_handle_behind(cuda):
    # The first may make the stream for captures, which stays.
    quick(lambda: cuda.launch_on(None))
    before = cuda.count("handles")
    quick(cuda.launch)
    failure_of(cuda.once_in("gated rounds", raising(ModelError())))
    for phase in "capture", "shared burst":
        cuda.state.floor_launches = 0
        with pytest.raises(SystemExit):
            quick(cuda.once_in(phase, sys.exit))
    assert cuda.count("handles") == before


def test_bench_inside_a_callable_is_refused(cuda):
    error = failure_of(cuda.once_in("rounds", lambda: quick(cuda.launch)))
    assert type(error.__cause__) is LaunchbenchError
    assert "cannot be called from a callable" in str(error)


def test_two_threads_take_turns(cuda):
    calls, both_ready = [], threading.Barrier(2)

    def measure(name):
        both_ready.wait(PATIENCE_S)
        return quick({name: lambda: (calls.append(name), cuda.launch())})

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(measure, "ab")
    assert first["a"].missing == second["b"].missing == {}
    assert sorted(name for name, _ in itertools.groupby(calls)) == ["a", "b"]


def test_a_launch_by_a_thread_that_the_call_waits_for_is_counted(cuda):
    with ThreadPoolExecutor(1) as pool:
        cost = quick({"work": lambda: pool.submit(cuda.launch).result()}, graphs=False)["work"]
    assert cost.kernels == 1
    assert "gpu" not in cost.missing


def test_a_launch_after_the_call_has_returned_is_refused(cuda):
    def launch_late():
        time.sleep(0.0005)
        cuda.launch()

    def measure():
        # The harness waits only a moment, so a busy machine may need several tries.
        for _ in range(50):
            with ThreadPoolExecutor(1) as pool:
                quick(lambda: cuda.state.subscribers and pool.submit(launch_late))

    with pytest.raises(CallableError, match="another thread launches after the call has returned"):
        measure()


@pytest.mark.parametrize("version", [24, 130001])
def test_cupti_is_detached_before_anything_is_timed(cuda, version):
    cuda.state.cupti_version, watched = version, []
    quick(lambda: (watched.append(cuda.state.cupti_is_attached), cuda.launch()))
    assert watched[-1] == 0 < sum(watched)
    assert (cuda.state.finalizations, cuda.state.harness_launches_under_cupti) == (1, 0)


def test_an_old_cupti_is_not_finalized(cuda):
    cuda.state.cupti_version = 23
    result = quick({"work": cuda.launch})
    assert (result["work"].kernels, cuda.state.finalizations) == (1, 0)
    assert "CUPTI is too old to be detached" in str(result)


@pytest.mark.parametrize(("version", "kernels"), [(24, [3, 5, None]), (23, [None] * 3)])
def test_kernels_in_a_callables_own_graphs_are_counted_after_the_rounds(cuda, version, kernels):
    cuda.state.cupti_version = version
    result = quick(
        {
            "graph": lambda: cuda.do("launch_graph", cuda.stream, 3),
            "both": lambda: (cuda.launch(), cuda.do("launch_graph", cuda.stream, 5)),
            "plain": cuda.launch,
        }
    )
    calls = context_of(result)["python_calls"]
    assert [calls[name].get("graph_kernels") for name in result] == kernels
    assert result["graph"].missing["graph"] == "it launches a graph already"
    if version == 24:
        assert cuda.state.cupti_is_attached == cuda.state.harness_launches_under_cupti == 0


def test_the_first_cupti_that_works_is_used(cuda, monkeypatch):
    libraries = ["/absent/libcupti.so", "libm.so.6", str(STAND_IN), "/absent/too.so"]
    monkeypatch.setattr(run, "cupti_libraries", lambda: libraries)
    assert quick({"work": cuda.launch})["work"].kernels == 1


def assert_unwatched(result, why):
    cost = result["work"]
    assert (cost.kernels, cost.missing.keys()) == (
        None,
        MEASURES - {"host", "sustained", "latency"},
    )
    assert f"its stream was not found, since {why}" in cost.missing["gpu"]
    [note] = context_of(result)["kernel_notes"]["work"]
    assert note.startswith("No launch of it was seen")


@pytest.mark.usefixtures("no_cupti")
def test_without_cupti_a_stream_is_not_guessed(cuda):
    assert_unwatched(quick({"work": cuda.launch}), "CUPTI is not installed")


def test_a_cupti_that_another_tool_holds_is_left_alone(cuda):
    cuda.state.cupti_is_taken = True
    assert_unwatched(quick({"work": cuda.launch}), "a profiler holds CUPTI")
    assert cuda.state.finalizations == 0


def test_a_cupti_that_cannot_watch_is_given_back(cuda):
    cuda.state.cupti_refuses_domain = True
    assert_unwatched(quick({"work": cuda.launch}), "CUPTI does not work here (its error 1)")
    assert cuda.state.cupti_is_attached == 0


@pytest.mark.usefixtures("no_cupti")
def test_without_cupti_a_capture_finds_the_work_on_a_frameworks_stream(cuda, torch):
    result = quick({"add": lambda: (torch.add(), torch.add()), "work": cuda.launch})
    assert (result["add"].kernels, result["add"].missing) == (2, {})
    assert context_of(result)["kernel_notes"]["add"][0].startswith("Only its work on PyTorch's")
    assert_unwatched(result, "CUPTI is not installed")


@pytest.mark.parametrize(
    "phase", ["warm-up", "census", "gate", "capture", "rounds", "gated rounds", "shared burst"]
)
def test_a_gpu_fault_ends_the_run_and_each_later_one(cuda, phase):
    work = cuda.once_in(phase, lambda: setattr(cuda.state, "fault", ILLEGAL_ADDRESS))
    is_shared = "rounds" in phase or phase == "shared burst"
    for culprit in "a callable, or its graph" if is_shared else "'faulty'", "earlier work":
        with pytest.raises(LaunchbenchError, match="CUDA_ERROR_ILLEGAL_ADDRESS") as caught:
            quick({"faulty": work, "sound": cuda.launch})
        assert re.match(f"{culprit}.* has caused a GPU fault", str(caught.value))
        assert (type(caught.value), caught.value.status) == (LaunchbenchError, ExitStatus.FINDING)


def test_bench_inside_a_capture_is_refused_before_any_call(cuda):
    cuda.do("begin_capture", cuda.stream)
    with pytest.raises(LaunchbenchError, match="earlier work has left a stream capture") as caught:
        quick(lambda: pytest.fail("it was called"))
    assert caught.value.status == ExitStatus.BAD_INPUT
    cuda.do("end_capture", cuda.stream)


def test_kernels_are_counted_after_the_callables_own_setup(cuda):
    mode = {}

    def work():
        for _ in range(mode["kernels"]):
            cuda.launch()

    setups = {"fused": lambda: mode.update(kernels=1), "plain": lambda: mode.update(kernels=5)}
    result = quick(dict.fromkeys(setups, work), setup=setups)
    assert [(cost.kernels, cost.missing) for cost in result.values()] == [(1, {}), (5, {})]


def test_a_burst_is_sized_after_the_callables_own_setup(cuda):
    mode, seen = {}, set()

    def work_of(name):
        return lambda: (cuda.launch(), cuda.count("is_held") and seen.add((name, mode["of"])))

    quick({n: work_of(n) for n in "ab"}, setup={n: lambda n=n: mode.update(of=n) for n in "ab"})
    assert seen == {("a", "a"), ("b", "b")}


def test_an_interruption_while_a_failed_capture_is_left_is_not_lost(cuda, torch):
    make, exits = torch.cuda.CUDAGraph, [5]

    def graph():
        made = make()
        end = made.capture_end
        made.capture_end = lambda: (end(), exits and sys.exit(exits.pop()))
        return made

    torch.cuda.CUDAGraph = graph
    with pytest.raises(SystemExit):
        quick(lambda: (torch.add(), cuda.count("captures") and raising(ModelError())()))


def test_a_setup_that_raises_before_a_graphs_check_fails_the_callable(cuda):
    captured, errors = [], [ModelError()]

    def setup():
        if captured and errors:
            raise errors.pop()

    failure_of(cuda.once_in("capture", lambda: captured.append(1)), setup=setup, check=lambda: True)


def test_a_kernel_that_keeps_to_the_default_stream_never_meets_a_capture(cuda, torch):
    def work():
        assert not cuda.count("captures")
        torch.add()
        cuda.launch_on(None)

    assert "on the default stream" in quick(work)["work"].missing["graph"]


@pytest.mark.usefixtures("no_cupti")
def test_without_cupti_a_call_that_blocks_is_not_captured(cuda, torch):
    captured = []
    cost = quick({"work": lambda: (captured.append(cuda.count("captures")), cuda.do("wait"))})[
        "work"
    ]
    assert cost.missing["graph"].endswith("inside the call, or overfills the launch queue")
    assert not any(captured)


def test_a_wait_in_some_calls_counts_as_waiting(cuda):
    calls = itertools.count()
    cost = quick({"work": lambda: (cuda.launch(), next(calls) % 3 or cuda.do("wait"))})["work"]
    assert cost.limited_by == "waits"


def test_work_on_an_unlinked_stream_in_some_calls_never_meets_a_capture(cuda, torch):
    calls = itertools.count()

    def work():
        assert not cuda.count("captures")
        torch.add()
        if next(calls) % 2:
            cuda.launch()

    assert "misses some of its work" in quick(work)["work"].missing["graph"]


@pytest.mark.parametrize("kernels", [(0, 1), (1, 1, 1, 2001)])
def test_a_graph_does_not_stand_for_calls_that_differ_from_it(cuda, kernels):
    turns = itertools.cycle(kernels)
    cuda.state.queue_depth = 10_000
    cost = quick(lambda: [cuda.launch() for _ in range(next(turns))])["callable"]
    assert cost.missing["graph"] == "its calls do not all enqueue the same work"


def test_a_slow_setup_does_not_hide_a_rare_wait(cuda):
    calls = itertools.count(1)

    def setup():
        time.sleep(0.06 * cuda.state.subscribers)

    def work():
        cuda.launch()
        if cuda.state.subscribers and next(calls) == 8:
            cuda.do("wait")

    assert quick(work, setup=setup)["work"].limited_by == "waits"


def test_a_setup_that_fails_only_in_a_private_pool_costs_only_the_graph(cuda, torch):
    pools = []

    @contextmanager
    def use(pool):
        pools.append(pool)
        try:
            yield
        finally:
            pools.pop()

    vars(torch.cuda).update(
        use_mem_pool=use, MemPool=object, get_allocator_backend=lambda: "native"
    )
    cost = quick({"add": torch.add}, setup=lambda: pools and 1 / 0)["add"]
    assert cost.missing.keys() == {"graph", "raw_host"}
    assert cost.missing["graph"].startswith("in a private memory pool, its setup raised")


def test_no_result_is_alive_in_the_rounds(cuda):
    alive, most_alive = weakref.WeakSet(), set()

    def work():
        cuda.launch()
        if cuda.state.floor_launches:
            most_alive.add(len(alive))
        alive.add(output := Output())
        return output

    quick(work, check=lambda _: True)
    assert most_alive == {0}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_in_the_rounds_keeps_no_lock_and_no_pin(cuda, two_cores):
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(PATIENCE_S,))
    quick(cuda.once_in("rounds", child.start))
    try:
        assert not is_locked(GPU_LOCK)
        if not Path(f"/proc/self/task/{os.getpid()}/children").exists():
            pytest.skip("this kernel does not list a process's children")
        assert os.sched_getaffinity(child.pid) == two_cores
    finally:
        child.kill()
        child.join()


def test_an_error_can_cross_to_another_process(cuda):
    error = failure_of({"broken": raising(ModelError()), "sound": cuda.launch})
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), dict(copy.result)) == (str(error), dict(error.result))


def test_several_ranks_are_warned_of_collectives(cuda, monkeypatch):
    ranks = SimpleNamespace(
        is_available=lambda: True, is_initialized=lambda: True, get_world_size=lambda: 2
    )
    with monkeypatch.context() as patches:
        patches.setitem(sys.modules, "torch.distributed", ranks)
        with pytest.warns(UserWarning, match="collective"):
            quick(cuda.launch)


def run_python(code, library, **variables):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return execute(command, "plain", LAUNCHBENCH_PYTHON_LIBRARY=str(library), **variables)


def test_with_no_gpu_there_is_one_error_and_no_call():
    code = """
        from launchbench import LaunchbenchError, bench
        try:
            bench(lambda: print("called"), setup=lambda: print("set up"))
        except LaunchbenchError as error:
            print(type(error).__name__, error.status.name, error.__context__, error)
    """
    process = run_python(code, BIN / "launchbench-python.so", CUDA_VISIBLE_DEVICES="")
    assert (process.returncode, process.stderr) == (0, "")
    [line] = process.stdout.splitlines()
    assert line.startswith("LaunchbenchError NO_GPU None no usable GPU: ")


def test_a_loaded_cupti_is_found_and_is_a_profiler_only_if_it_is_taken():
    Path("libcupti.so.13").write_bytes(STAND_IN.read_bytes())
    code = """
        import ctypes
        from launchbench import bench
        cuda = ctypes.CDLL("./libcupti.so.13")
        def show():
            result = bench({"work": lambda: cuda.stand_in_launch(None, 1)}, rounds=1, seconds=0.001)
            print(result["work"].kernels, result.document["context"]["profiler"] is not None)
        show()
        assert cuda.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), None, None) == 0
        show()
    """
    process = run_python(code, TWIN)
    assert (process.returncode, process.stderr) == (0, "")
    assert process.stdout.splitlines() == ["1.0 False", "None True"]


@pytest.mark.parametrize("library", ["/absent/launchbench-python.so", "libm.so.6"])
def test_a_library_that_is_not_the_harness_is_one_error(monkeypatch, library):
    monkeypatch.setenv("LAUNCHBENCH_PYTHON_LIBRARY", library)
    with pytest.raises(LaunchbenchError, match="cannot load the harness"):
        bench(int)
