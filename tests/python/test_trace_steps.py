"""Finding the step, and predicting it as a graph."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.trace.branches import longest_path
from launchbench.analyse.trace.period import repeats
from launchbench.errors import LaunchbenchError
from launchbench.read.traces.model import WORK, Kind
from made_up_traces import (
    KERNELS,
    Program,
    diagnose,
    looping,
    short_kernels,
)

NO_FAVOURITES = np.empty(0, int)
HALF_A_DISPATCH_US = 3


@given(
    layer=st.lists(st.integers(0, 5), min_size=1, max_size=6),
    layers=st.integers(1, 40),
    steps=st.integers(3, 30),
    set_up=st.lists(st.integers(10, 15), max_size=2),
)
def test_the_step_is_found_and_not_its_layers(layer, layers, steps, set_up):
    step = [8, *layer * layers, 9]
    starts, length = repeats(np.array(set_up + step * steps + [20]), NO_FAVOURITES)
    assert length == len(step)
    assert starts.tolist() == [len(set_up) + number * length for number in range(steps)]


def test_odd_kernels_between_steps_belong_to_none():
    step = [1, 2, 1, 3]
    starts, length = repeats(np.array(step * 7 + [9] + step * 4 + [8, 8] + step * 5), NO_FAVOURITES)
    assert (len(starts), length) == (16, 4)


def test_a_sequence_without_order_has_no_step():
    assert repeats(np.random.default_rng(1).integers(0, 50, 2000), NO_FAVOURITES) is None


def test_a_wait_marks_the_step_of_a_single_kernel():
    def step(program):
        for _ in range(7):
            program.launch()
        program.wait()

    found = diagnose(looping(step, 9, marked=None)).step
    assert (found.range_name, found.count, found.median.usage.kernels) == (None, 9, 7)
    assert (found.waits_at_end, found.capture_breakers) == (True, {})


def test_the_step_is_the_range_between_an_epoch_and_a_layer():
    program = Program()
    for epoch in range(3):
        with program.range("epoch"):
            for number in range(4):
                with program.range(f"batch {4 * epoch + number}"):
                    for _ in range(3):
                        with program.range("layer"):
                            short_kernels(program, 3)
                    program.launch("loss")
    assert (diagnose(program).step.range_name, diagnose(program).step.count) == ("batch N", 12)
    for name, count in ("layer", 36), ("batch", 12), ("batch 3", 12):
        assert diagnose(program, step_range=name).step.count == count
    with pytest.raises(LaunchbenchError, match="no range is called 'nope'; the trace has 'layer'"):
        diagnose(program, step_range="nope")


def test_pytorchs_own_range_for_the_optimiser_is_no_step():
    def step(program):
        program.launch("forward")
        with program.range("Optimizer.step#Adam.step"):
            short_kernels(program)

    assert diagnose(looping(step, marked=None)).step.median.usage.kernels == 11


def test_a_step_holds_what_another_thread_launches_in_it():
    def step(program):
        program.thread = 2
        short_kernels(program, 4)
        program.thread = 1
        short_kernels(program, 3)

    found = diagnose(looping(step, marked="ProfilerStep#1"))
    assert (found.step.median.usage.kernels, found.ranges[0].usage.kernels) == (7, 35)


def test_a_graph_takes_its_nodes_times_and_one_launch():
    found = diagnose(looping(short_kernels))
    assert (found.verdict, found.predicted_graph_step_us) == ("launch_bound", 10 * 1.0 + 1)
    assert (found.speed_up, found.speed_up_is_upper_bound) == (pytest.approx(100 / 11), True)


def test_the_edges_of_a_fill_cost_as_much_as_between_queued_launches():
    fourth = "rowid % 10 = 4"
    as_fills = (
        f"CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT * FROM {KERNELS} WHERE {fourth};"
        f"DELETE FROM {KERNELS} WHERE {fourth}"
    )
    found = diagnose(looping(short_kernels), then=as_fills)
    assert found.predicted_graph_step_us == 10 * 1.0 + 1 + 2


@pytest.mark.parametrize(
    ("step_us", "verdict"), [(55, "launch_bound"), (13, "mixed"), (12, "gpu_bound")]
)
def test_the_unprofiled_time_sets_the_gain_and_the_verdict(step_us, verdict):
    found = diagnose(looping(short_kernels), unprofiled_us=step_us)
    assert (found.speed_up, found.speed_up_is_upper_bound) == (step_us / 11, False)
    assert found.verdict == verdict


def test_waits_stay_in_the_prediction_and_those_inside_would_break_a_capture():
    def step(program):
        short_kernels(program)
        program.wait("cudaMemcpy_v3020")
        program.wait()
        program.call("cudaMalloc_v3020")
        short_kernels(program)
        program.wait("cudaDeviceSynchronize")

    found = diagnose(looping(step)).step
    assert found.graph_us == 20 + 6 + 6 + HALF_A_DISPATCH_US
    assert found.capture_breakers == {"cudaMemcpy": 1, "cudaStreamSynchronize": 1, "cudaMalloc": 1}


def test_queued_work_that_something_else_holds_up_stays_as_late():
    def step(program):
        program.launch("exchange", 10_200, held=499_000)
        program.launch("compute", 10_200)

    found = diagnose(looping(step, 20))
    assert (found.verdict, found.step.held_us, found.step.graph_us) == ("mixed", 500, 521)


# With room: six nodes in a row, and two edges between streams. Without: the GPU is full.
@pytest.mark.parametrize(("blocks", "nodes_us"), [(1, 6 + 2), (75, 9.02), (100, 12.02)])
def test_branches_run_side_by_side_where_the_gpu_has_room(blocks, nodes_us):
    def step(program):
        program.launch("fork")
        for stream in 2, 3, 4:
            program.call("cudaStreamWaitEvent")
            for _ in range(4):
                program.launch(stream=stream, blocks=blocks)
        program.call("cudaStreamWaitEvent")
        program.launch("join")

    found = diagnose(looping(step))
    assert found.predicted_graph_step_us == pytest.approx(nodes_us + 1)
    assert f"add up to {14 - nodes_us:.0f} us" in found.notes[0]


def path_of(*branches, waits=2):
    """Each is a stream's work. `c` is a copy of 10, and other letters are kernels of 1."""
    letters = "".join(branches)
    work = np.zeros(len(letters), WORK)
    work["stream"] = np.repeat(range(len(branches)), list(map(len, branches)))
    work["name"] = list(map(ord, letters))
    work["kind"] = np.where(work["name"] == ord("c"), Kind.COPY, Kind.KERNEL)
    times = np.where(work["kind"] == Kind.COPY, 10.0, 1.0)
    return longest_path(work, times, waits * work["stream"], 0)


@pytest.mark.parametrize(
    ("branches", "time"),
    [
        (("f", "ab", "ab", "ab"), 1 + 2),
        (("ab", "ab", "ab"), 2),
        (("ab", "ab", "ab", "j"), 2 + 1),
        (("ca", "ca", "ca"), 3 * 10 + 1),
        (("cac", "cac", "cac"), 3 * 10 + 1 + 10),
    ],
)
def test_like_streams_are_branches_whose_copies_take_turns_by_direction(branches, time):
    assert path_of(*branches) == time


def test_a_stream_that_takes_over_with_one_wait_follows_the_first():
    assert path_of("abde", "abde", waits=1) == 8


@pytest.mark.parametrize(("ns", "verdict"), [(1200, "launch_bound"), (90_000, "gpu_bound")])
def test_with_no_step_there_is_a_verdict_and_no_prediction(ns, verdict):
    program = Program()
    for number in range(30):
        program.launch(f"k{number}", ns)
    found = diagnose(program)
    assert (found.verdict, found.predicted_graph_step_us) == (verdict, None)
