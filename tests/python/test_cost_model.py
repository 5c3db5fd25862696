"""The cost model: its arithmetic, its fit, and its choices."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.advice import check, choose
from launchbench.analyse.advice.fit import fit
from launchbench.analyse.advice.loops import Measured, loop_at, measurements_in, point_of
from launchbench.analyse.advice.model import PATHS, PLAIN_PATHS, Loop, Timeline, predict
from launchbench.read.costs import CostModel, Costs
from launchbench.read.results import Results, read_results
from support import ROOT

ROUND = Costs(
    *(4000, 3800, 3000, 2000, 1000, 4000, 5000),
    *(1500, 2000, 1000, 700, 200, 3500, 250, 50, 150),
    *(8000, 2500, 500, 400),
    *(200, 100),
)
MODEL = CostModel(ROUND, {"has_pdl": True}, 0)
CHECK = ROOT / "results" / "h100" / "advise"

loops = st.builds(
    lambda kernels, ns, steps, share, waits: Loop(
        kernels, ns, steps, round(share * kernels), waits
    ),
    st.integers(1, 3000),
    st.integers(1, 300_000),
    st.integers(1, 2000),
    st.floats(0, 1),
    st.booleans(),
)


def total_ns(path, loop, costs=ROUND):
    return float(predict(costs, path, loop).total_ns)


@pytest.mark.parametrize(
    ("path", "loop", "expected_ns"),
    [
        # The host sets the pace, then the last kernel runs, then the wait ends.
        ("chevron", Loop(10, 500, 3, 0, False), 30 * 4000 + 2500 + 4000),
        ("chevron", Loop(10, 9000, 3, 0, False), 4000 + 30 * 11_000 + 4000),
        ("chevron", Loop(10, 500, 3, 0, True), 3 * (10 * 4000 + 2500 + 4000)),
        ("graph_patched", Loop(10, 500, 3, 0, False), 33_000 + 1500 + 3 * 16_000 + 3500),
        ("graph_patched", Loop(10, 500, 3, 4, True), 33_000 + 3 * (2550 + 16_000 + 3650)),
        # Two steps are launched directly, and the third makes the graph.
        ("replay", Loop(10, 500, 3, 0, True), 3 * 1200 + 2 * 44_500 + 33_000 + 21_000),
        ("replay", Loop(1, 500, 8, 0, True), 8 * (300 + 3800 + 2500 + 4000)),
    ],
)
def test_a_total_is_what_its_parts_add_up_to(path, loop, expected_ns):
    assert total_ns(path, loop) == pytest.approx(expected_ns)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 99), st.integers(1, 99)), max_size=5))
def test_the_pipeline_agrees_with_sending_each_call_in_turn(stretches):
    line, host, gpu = Timeline(), 0, 0
    for count, host_ns, gpu_ns in stretches:
        line.send(count, host_ns, gpu_ns)
        for _ in range(count):
            host += host_ns
            gpu = max(gpu, host) + gpu_ns
    assert (line.host, line.gpu) == (host, gpu)


@given(loops, st.sampled_from(PATHS))
def test_no_path_beats_its_kernels_and_waiting_never_helps(loop, path):
    running = total_ns(path, loop._replace(waits=False))
    assert running > loop.kernels * loop.steps * loop.duration_ns
    assert total_ns(path, loop._replace(waits=True)) >= running * (1 - 1e-9)


@given(loops)
def test_a_graph_pays_back_at_the_first_step_from_which_it_stays_ahead(loop):
    def is_ahead(path, steps):
        longer = loop._replace(steps=steps)
        return total_ns(path, longer) < total_ns("chevron", longer)

    for path in ("graph_patched", "replay"):
        steps = choose.advise(MODEL, loop, with_pdl=False).options[path].pays_back_steps
        if steps is None:
            assert not is_ahead(path, 10**8)
        else:
            assert all(is_ahead(path, steps + more) for more in (0, 1, 2, 9, 1000))
            assert steps == 1 or not is_ahead(path, steps - 1)


@pytest.mark.parametrize(
    ("loop", "with_pdl", "expected"),
    [
        (Loop(32, 200_000, 100, 0, False), False, "chevron"),
        (Loop(1000, 100, 1, 0, False), False, "kernel_get"),
        (Loop(32, 100, 1000, 32, False), False, "replay"),
        (Loop(32, 100, 8, 0, False), False, "graph_patched"),
        (Loop(32, 1000, 1000, 32, False), True, "replay_pdl"),
    ],
)
def test_the_winner_asks_no_more_of_the_code_than_pays(loop, with_pdl, expected):
    assert choose.winner(MODEL, loop, with_pdl=with_pdl) == expected


@given(loops)
def test_a_loop_comes_back_from_its_name(loop):
    assert loop_at(point_of(loop)) == loop


def as_measured_on(costs, paths=PATHS):
    """The recorded run's cases, with the times of a machine that has exactly these costs."""
    cases = [
        case for case in read_results(CHECK / "results.json.gz").cases if case.name.path in paths
    ]
    for case in cases:
        loop = loop_at(case.name.kernel)
        case.rounds, case.host_rounds = (
            {0: float(ns) / loop.kernels / loop.steps}
            for ns in predict(costs, case.name.path, loop)
        )
    return Results({}, cases)


@pytest.mark.parametrize(("host", "gpu"), [(1, 1), (0.4, 1.5), (3, 0.7)])
def test_the_fit_recovers_an_unlike_machine(host, gpu):
    costs = Costs(**{k: ns * (gpu if "gap" in k else host) for k, ns in asdict(ROUND).items()})
    fitted = fit(as_measured_on(costs)).costs
    errors = [
        total_ns(path, loop, fitted) / total_ns(path, loop, costs) - 1
        for loop in check.draw_loops(MODEL, 40, 5, set())
        for path in PATHS
    ]
    assert np.abs(errors).max() < 0.03


def test_a_gpu_with_no_dependent_launch_gets_advice_without_it():
    model = fit(as_measured_on(ROUND, PLAIN_PATHS))
    assert (
        tuple(choose.advise(model, Loop(9, 9, 9, 0, False), with_pdl=True).options) == PLAIN_PATHS
    )


def test_results_that_leave_a_cost_open_are_refused():
    cases = as_measured_on(ROUND).cases
    with pytest.raises(ValueError, match="keep an axis at one value"):
        fit(Results({}, [case for case in cases if "wait:0" in case.name.kernel]))
    with pytest.raises(ValueError, match="a fit needs 24 loops, and replay has 0"):
        fit(Results({}, [case for case in cases if case.name.path != "replay"]))


def test_random_loops_are_seeded_unseen_and_within_their_bounds():
    drawn = check.draw_loops(MODEL, 100, 1, set())
    assert drawn == check.draw_loops(MODEL, 100, 1, set())
    assert not set(drawn) & set(check.draw_loops(MODEL, 100, 1, set(drawn)))
    assert sum(check.is_launch_bound(MODEL, loop) for loop in drawn) == 50
    assert len({(loop.waits, loop.changing > 0) for loop in drawn}) == 4
    for loop in drawn:
        assert loop.kernels <= 2000
        assert loop.steps <= 1000
        assert loop.duration_ns <= 200_000
        assert max(total_ns(path, loop) for path in PATHS) <= 50e6


def test_the_check_fails_a_model_of_another_machine():
    measured = measurements_in(read_results(CHECK / "loops.json.gz").cases)
    unlike = replace(MODEL, costs=replace(ROUND, chevron_call=900, stream_gap=400, build_node=9000))
    failed = {c.name for c in check.checks_of(check.trials_of(unlike, measured)) if not c.passed}
    assert failed >= {"90th percentile", "the advised path"}


def test_the_check_fails_loops_on_which_any_advice_would_do():
    alike = {Loop(4, 200_000, 9, 0, False): dict.fromkeys(PATHS, Measured(7.3e6, None))}
    failed = {c.name for c in check.checks_of(check.trials_of(MODEL, alike)) if not c.passed}
    assert failed == {"always a graph", "always chevrons"}
