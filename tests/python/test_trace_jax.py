"""Reading jax.profiler's traces, on made-up ones in XLA's form."""

import contextlib
import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.trace.diagnosis import examine
from launchbench.analyse.trace.launches import Role, join
from launchbench.errors import LaunchbenchError
from launchbench.read.traces import read_trace
from launchbench.read.traces.model import FrameKind, Kind
from launchbench.show.trace_text import prediction
from made_up_traces import CALIBRATION
from support import saved

HOST, GPU, PYTHON, STREAM = 701, 3, 55, 14


def named(what, name, **where):
    return {"ph": "M", "name": f"{what}_name", "args": {"name": name}} | where


class Jax:
    """Times in us."""

    def __init__(self):
        self.now, self.free, self.sent = 100.0, 0.0, 0
        self.events = [
            named("process", "/device:GPU:2", pid=GPU),
            named("thread", f"Stream #{STREAM}(Compute)", pid=GPU, tid=STREAM),
            named("thread", "XLA Ops", pid=GPU, tid=99),
            named("process", "/host:CPU", pid=HOST),
        ]

    def add(self, name, start, us, pid=HOST, tid=PYTHON, **args):
        event = {"ph": "X", "pid": pid, "tid": tid, "ts": start, "dur": us, "name": name}
        self.events.append(event | {"args": args} if args else event)

    @contextlib.contextmanager
    def inside(self, name, **args):
        start = self.now
        self.now += 1
        yield
        self.now += 1
        self.add(name, start, self.now - start, **args)

    def send(self, call, *work, us=2, **details):
        self.sent += 1
        details = details or {"kernel_details": "regs:8 grid:4,2,1 block:128,1,1"}
        self.add(call, self.now, 4, correlation_id=str(self.sent), device_id="2")
        self.now += 4
        for name in work:
            start = max(self.now + 2, self.free + 1)
            for line in STREAM, 99:
                self.add(name, start, us, GPU, line, correlation_id=str(self.sent), **details)
            self.free = start + us

    def jitted(self, name="f", us=2, dispatch_us=0, kernels=("fusion",)):
        call = f"PjitFunction({name})"
        with self.inside(call), self.inside(call), self.inside("fusion"):
            self.now += dispatch_us
            for kernel in kernels:
                self.send(kernel, kernel, us=us)
        with self.inside("Wait for usage holds"):
            pass

    def catch_up(self, us=30):
        self.now = max(self.now, self.free) + us

    def read(self):
        return read_trace(self.saved())

    def saved(self, name="host.trace.json.gz"):
        return saved(gzip.compress(json.dumps({"traceEvents": [*self.events, {}]}).encode()), name)


def names(trace, table):
    return [trace.name(name) for name in table["name"]]


def waits(program):
    launches = join(program.read())
    calls = launches.calls[launches.roles == Role.WAIT]
    lengths = (calls["end"] - calls["start"]) / 1000
    return list(zip(names(launches.trace, calls), lengths.tolist(), strict=True))


def test_work_is_joined_to_calls_that_are_named_for_what_they_do():
    program = Jax()
    program.jitted()
    program.send("cuGraphLaunch (CudaGraph:7)", "a")
    program.send("CudaGraph", "a", "b")
    program.send("cuSolveStep", "cuSolveStep")
    program.send("MemcpyD2H", "MemcpyD2H", memcpy_details="kind_src:device kind_dst:pinned")
    program.send("Memset", "Memset", memset_details="kind:device")
    program.send("cuStreamSynchronize")
    launches = join(trace := program.read())
    assert (trace.source, set(trace.work["gpu"]), trace.work["blocks"][0]) == ("jax", {2}, 8)
    assert trace.work["kind"].tolist() == [Kind.KERNEL] * 5 + [Kind.COPY, Kind.SET]
    assert launches.call_of.tolist() == [0, 1, 2, 2, 3, 4, 5]
    roles = "LAUNCH GRAPH_LAUNCH GRAPH_LAUNCH LAUNCH OTHER OTHER WAIT"
    assert [Role(role).name for role in launches.roles] == roles.split()


def test_annotations_are_ranges_and_xlas_events_are_not():
    program = Jax()
    with program.inside("train", step_num="3"), program.inside("$train.py:12 step"):
        with program.inside("load", long_name="data:load"), program.inside("$builtins len"):
            pass
        with program.inside("Execute", _src="xla/a.cc"), program.inside("Handle inputs"):
            pass
        with program.inside("PythonRefManager::CollectGarbage"):
            pass
        program.jitted("update")
    program.add("a pool's task", 100, 5, tid=8)
    trace = program.read()
    assert names(trace, trace.ranges) == ["train", "data:load"]
    assert names(trace, trace.frames) == ["train.py(12): step", "PjitFunction(update)"]
    assert trace.frames["kind"].tolist() == [FrameKind.FUNCTION, FrameKind.OPERATOR]


def test_recorded_waits_count_once_and_need_no_note():
    program = Jax()
    program.jitted()
    with program.inside("$api.py:24 block_until_ready"), program.inside("$api.py:9 try_to_block"):
        program.now += 40
    program.jitted()
    with program.inside("$api.py:22 device_get"), program.inside("np.asarray(jax.Array)"):
        program.now += 50
    assert waits(program) == [("block_until_ready", 44), ("device_get", 54)]
    assert program.read().notes == []


@pytest.mark.parametrize(("kernel_us", "wait_us"), [(2, 31), (5000, 5028)])
def test_a_silence_that_ends_just_after_the_gpu_is_a_wait(kernel_us, wait_us):
    program = Jax()
    with program.inside("$train.py:12 step"):
        program.jitted(us=kernel_us)
        program.catch_up()
    assert waits(program) == [("block_until_ready", wait_us)]
    assert "taken as waits: 1." in program.read().notes[0]


@pytest.mark.parametrize(
    ("kernel_us", "pause_us", "within"),
    [(2, 5, None), (2, 900, None), (5000, 50, None), (2, 50, "$time sleep"), (2, 50, "$a.py:1 f")],
)
def test_other_pauses_are_no_waits(kernel_us, pause_us, within):
    program = Jax()
    with program.inside("$train.py:12 step"):
        program.jitted(us=kernel_us)
        with program.inside(within) if within else contextlib.nullcontext():
            program.now += pause_us
    assert waits(program) == []


@pytest.mark.parametrize("waits_each_step", [False, True])
def test_a_hosts_hiccups_are_no_waits_since_they_do_not_recur(waits_each_step):
    program, hiccups = Jax(), {3, 14, 35, 61, 76, 107}
    with program.inside("$train.py:12 step"):
        for call in range(1, 121):
            program.jitted()
            if call in hiccups or (waits_each_step and call % 8 == 0):
                program.catch_up()
    assert len(waits(program)) == 15 * waits_each_step


@pytest.mark.parametrize(
    ("calls", "last"),
    [([8, 11, 14, 9, 13, 10, 12], "f"), ([1, 2, 3, 4, 5] * 3, "f"), (range(30, 37), "norm")],
)
def test_waits_at_uneven_distances_are_kept(calls, last):
    program = Jax()
    with program.inside("$train.py:12 step"):
        for count in calls:
            for name in [*"f" * (count - 1), last]:
                program.jitted(name)
            program.catch_up()
    assert len(waits(program)) == len(calls)


def stepping(step, unprofiled_us=None):
    program = Jax()
    for _ in range(8):
        with program.inside("step"), program.inside("$train.py:12 step"):
            step(program)
    return examine(program.read(), CALIBRATION, None, unprofiled_us).diagnosis


def five_calls_and_a_long_one(program, python_us=150):
    for number in range(5):
        with program.inside("$core.py:686 bind"):
            for _ in range(python_us // 50):
                with program.inside("$core.py:2001 typeof"):
                    program.now += 48
            program.jitted(f"f{number}", dispatch_us=50, kernels=[f"k{number}"])
    program.jitted("search", dispatch_us=200, kernels=["compare", "select"] * 20)


@pytest.mark.parametrize(("own_us", "host_work_us"), [(0, 0), (900, 900), (5000, 5000)])
def test_one_calls_quick_launches_do_not_turn_dispatch_into_host_work(own_us, host_work_us):
    def step(program):
        program.now += own_us
        five_calls_and_a_long_one(program, python_us=450)

    assert stepping(step).step.host_work_us == pytest.approx(host_work_us, rel=0.1)


@pytest.mark.parametrize("holds_the_call", [False, True])
def test_a_helpers_own_work_beside_a_jitted_call_stays(holds_the_call):
    def step(program):
        for number in range(5):
            with (
                program.inside("$sim.py:30 advance") if holds_the_call else contextlib.nullcontext()
            ):
                with program.inside("$sim.py:9 physics"):
                    program.now += 1200
                program.jitted(f"f{number}", kernels=[f"k{number}"] * 6)

    found = stepping(step)
    assert (found.verdict, found.step.host_work_us) == ("mixed", pytest.approx(6000, rel=0.05))


def test_a_wider_jit_keeps_the_longest_call_and_the_wait():
    def reading(program):
        five_calls_and_a_long_one(program)
        with program.inside("np.asarray(jax.Array)"):
            program.catch_up(400)

    plain, read = (stepping(each) for each in (five_calls_and_a_long_one, reading))
    # The call takes 366 us, in 76 of which the GPU works.
    assert plain.remedies[0].predicted_step_us == pytest.approx(366)
    assert "is rough" in plain.remedies[0].caveats[-1]
    assert "one jitted call it should take about 366 us" in next(prediction(plain))
    assert f"at most {plain.remedies[0].speed_up:.2f}x" in list(prediction(plain))[-1]
    kept_us = read.remedies[0].predicted_step_us - read.predicted_graph_step_us
    assert (read.remedies[0].kind, kept_us) == ("wider_jit", pytest.approx(290 + 400, abs=10))


@pytest.mark.parametrize(("unprofiled_us", "call_us"), [(700, 366), (295, 183)])
def test_a_profilers_overhead_is_taken_off_python_first(unprofiled_us, call_us):
    remedy = stepping(five_calls_and_a_long_one, unprofiled_us).remedies[0]
    assert remedy.predicted_step_us == pytest.approx(call_us, abs=5)


def test_an_arguments_copy_belongs_to_the_call_that_another_thread_made():
    def step(program):
        for name in "scale", "shift":
            with program.inside(f"PjitFunction({name})"):
                program.now += 50
                program.send("MemcpyH2D", "MemcpyH2D", memcpy_details="kind_dst:device")
                program.events[-3]["tid"] = PYTHON + 1
                program.send(name, name)

    assert {(each.op, each.function, each.count) for each in stepping(step).causes} == {
        (f"PjitFunction({name})", "train.py(12): step", 2) for name in ("scale", "shift")
    }


def test_without_pythons_events_only_a_busy_gpu_shows_a_wait():
    program = Jax()
    for us in 2, 1000, 2:
        program.jitted(us=us)
        program.catch_up()
    assert waits(program) == [("block_until_ready", 1027)]


def test_a_log_folder_gives_its_last_run():
    program = Jax()
    for run in "2025_01_01", "2025_01_02":
        program.jitted()
        program.saved(f"log/plugins/profile/{run}/host.trace.json.gz")
    trace = read_trace(Path("log"))
    assert (len(trace.work), trace.notes[0][:15]) == (2, "Of the 2 traces")
    assert len(read_trace(Path("log/plugins/profile/2025_01_01")).work) == 1
    with pytest.raises(LaunchbenchError, match=r"give the \.trace\.json\.gz"):
        read_trace(saved(b"\n\x01", "host.xplane.pb"))


@pytest.mark.parametrize(("name", "cause"), [("/host:CPU", "several hosts"), ("a", "is not /host")])
def test_processes_that_cannot_be_told_apart_are_refused(name, cause):
    program = Jax()
    program.jitted()
    program.events[0]["args"]["name"] = name
    with pytest.raises(LaunchbenchError, match=cause):
        program.read()


def test_a_trace_with_no_gpu_has_no_work():
    program = Jax()
    assert len(program.read().work) == 0
    with program.inside("PjitFunction(f)"):
        program.now += 50
    assert len(program.read().frames) == 1


@given(st.data())
def test_a_spoiled_event_is_refused_or_read(data):
    program = Jax()
    with program.inside("$train.py:12 step"):
        program.jitted()
        program.catch_up()
    event = data.draw(st.sampled_from(program.events))
    part = data.draw(st.sampled_from([event, event.get("args", event)]))
    values = st.none() | st.integers() | st.floats() | st.text(max_size=2) | st.just([])
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(values)
    with contextlib.suppress(LaunchbenchError):
        assert len(join(program.read()).work) <= 2


def test_a_real_trace_has_a_wait_after_each_step(test_data):
    launches = join(read_trace(test_data / "programs" / "jax.trace.json.gz"))
    assert launches.roles.tolist() == ([Role.LAUNCH] * 16 + [Role.WAIT]) * 10
    assert (len(launches.work), len(launches.trace.ranges)) == (160, 0)
