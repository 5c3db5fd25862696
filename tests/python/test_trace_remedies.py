"""What to change, in the program's own terms, and whether a change has helped."""

import json

import pytest

from launchbench.analyse.trace.baseline import against_baseline
from launchbench.errors import LaunchbenchError
from made_up_traces import (
    Program,
    as_pytorch,
    as_sqlite,
    diagnose,
    diagnose_as_pytorch,
    looping,
    short_kernels,
    training,
)
from support import assert_refused, launchbench


def kinds(found):
    return [each.kind for each in found.remedies]


def launching(kernel, ns=1200):
    def step(program):
        for number in range(10):
            program.think(6000)
            program.launch(f"{kernel}{number}", ns)

    return looping(step)


@pytest.mark.parametrize(
    ("kernel", "framework", "typed"),
    [
        ("void at::native::fill", "pytorch", "torch.cuda.graph"),
        ("cupy_add__float32", "cupy", "begin_capture"),
        ("loop_add_fusion", "jax", "jax.jit"),
        ("relax", "cuda", "cudaStreamBeginCapture"),
    ],
)
def test_a_remedy_is_in_the_programs_language(kernel, framework, typed):
    found = diagnose(launching(kernel))
    assert (found.framework, typed in found.remedies[0].code) == (framework, True)
    text = launchbench("trace", "trace.sqlite", "--no-plot").stdout
    assert ("klaunch" in text) == (framework == "cuda")
    assert framework == "cuda" or "advise" not in text


@pytest.mark.parametrize("borrowed", ["gemm_bias_fusion(float*)", "void at::native::fill"])
def test_one_kernels_name_does_not_make_a_program_python(borrowed):
    found = diagnose(looping(lambda program: (program.launch(borrowed), short_kernels(program))))
    assert found.framework == "cuda"


def test_remedies_are_ranked_by_gain_and_name_what_breaks_a_capture():
    found = diagnose_as_pytorch(training())
    assert kinds(found) == ["loader_workers", "graph", "compile", "fused_optimizer"]
    for each in found.remedies:
        assert each.speed_up == pytest.approx(found.step.time_us / each.predicted_step_us)
    assert found.remedies[1].predicted_step_us == found.predicted_graph_step_us
    caveats = " ".join(found.remedies[1].caveats)
    assert "1 x aten::item in train.py(30): log" in caveats
    assert "capturable=True" in caveats


def test_a_graph_counts_the_kernels_of_a_capturable_optimizer():
    found = diagnose_as_pytorch(training(workers=True, counters=12))
    graph, compiled = found.remedies[:2]
    added_us = (12 + 8) * 1.2
    assert (graph.kind, compiled.predicted_step_us) == ("graph", graph.predicted_step_us)
    assert graph.predicted_step_us == pytest.approx(found.predicted_graph_step_us + added_us)
    assert "capturable=True. Its extra kernels take about 24 us" in " ".join(graph.caveats)


def test_an_optimizer_is_mentioned_where_the_trace_cannot_show_one():
    unseen, absent = diagnose(launching("at::fill")), diagnose_as_pytorch(training(workers=True))
    hints = ("if there is one" in " ".join(each.remedies[0].caveats) for each in (unseen, absent))
    assert list(hints) == [True, False]


def test_what_has_been_done_is_not_proposed():
    done = training(workers=True, fused=True, reads=False)
    assert kinds(diagnose_as_pytorch(done)) == ["graph", "compile"]
    assert kinds(diagnose_as_pytorch(training(graph=True))) == ["loader_workers"]


def test_a_gpu_bound_step_has_no_remedy():
    found = diagnose(launching("relax", 500_000))
    assert (found.verdict, found.remedies) == ("gpu_bound", [])


def test_changing_grids_get_replay_and_no_fixed_graph():
    def step(program):
        for number in range(10):
            program.think(6000)
            program.launch(f"k{number}", blocks=len(program.kernels))

    assert kinds(diagnose(looping(step))) == ["replay"]


def test_the_first_screen_has_the_verdict_then_the_line_then_what_to_type():
    process = launchbench("trace", as_pytorch(training(workers=True)), "--no-plot")
    lines = process.stdout.splitlines()
    rows = [line[at : at + 100] for line in lines for at in range(0, len(line) or 1, 100)]
    screen = "".join(rows[:40])
    parts = "launch_bound", "train.py(20): update", "graph.replay()", "capturable=True"
    places = [screen.index(each) for each in parts]
    assert (places[0], places) == (0, sorted(places))


@pytest.mark.parametrize(
    ("before", "change", "remedy"),
    [
        ({}, {"workers": True}, "loader_workers"),
        ({}, {"graph": True}, "graph"),
        ({"workers": True}, {"fused": True}, "fused_optimizer"),
    ],
)
def test_a_baseline_finds_the_remedy_that_was_applied(before, change, remedy):
    old, new = (diagnose_as_pytorch(training(**each)) for each in (before, before | change))
    found = against_baseline(old, new)
    assert (found.prediction.remedy, found.prediction.came_true) == (remedy, True)
    assert found.speed_up == pytest.approx(old.step.time_us / new.step.time_us)
    assert found.changes[0].kind == ("host_work" if "workers" in change else "launches")
    assert found.changes[0].after_us < found.changes[0].before_us / 2


def test_a_prediction_is_held_against_the_time_with_no_profiler():
    old = diagnose_as_pytorch(training(workers=True), unprofiled_us=300)
    for factor, came_true in (1.1, True), (1.5, False):
        actual_us = factor * old.predicted_graph_step_us
        new = diagnose_as_pytorch(training(workers=True, graph=True), unprofiled_us=actual_us)
        found = against_baseline(old, new)
        assert found.speed_up == pytest.approx(300 / actual_us)
        assert (found.prediction.error, found.prediction.came_true, found.notes) == (
            pytest.approx(1 / factor - 1),
            came_true,
            [],
        )


def test_an_unchanged_program_bears_out_no_prediction():
    same = diagnose_as_pytorch(training())
    found = against_baseline(same, same)
    assert (found.speed_up, found.prediction) == (1, None)
    with pytest.raises(LaunchbenchError, match="the baseline shows none"):
        against_baseline(diagnose(Program()), same)


def test_the_command_opens_with_the_change():
    before, after = as_pytorch(training(), "a.json"), as_pytorch(training(workers=True), "b.json")
    command = "trace", after, "--baseline", before, "--no-plot"
    first, second, *_ = launchbench(*command).stdout.splitlines()
    assert (first.endswith("x as fast."), "came true" in second) == (True, True)
    assert json.loads(launchbench(*command, "--json").stdout)["baseline"]["speed_up"] > 6
    file = as_sqlite(looping(short_kernels))
    assert_refused(
        launchbench("trace", file, "--baseline-step-us=5"), "needs --baseline and --step-us"
    )
    assert_refused(launchbench("trace", file, "--baseline=absent"), "cannot read absent")
