"""Advice for steps with branches, and with shapes that never repeat."""

from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.advice import check, choose
from launchbench.analyse.advice.fit import fit
from launchbench.analyse.advice.loops import loop_at, point_of
from launchbench.analyse.advice.model import PATHS, Loop, VariedLoop, varied
from launchbench.read import costs
from launchbench.read.json_file import read_json
from launchbench.read.results import Results
from support import ROOT, assert_refused, launchbench, saved, svg_text
from test_advise import LOOP, advice
from test_cost_model import ROUND, as_measured_on, loops, total_ns

VARIED = replace(
    ROUND,
    **{"side_stream": 3000, "side_attributes": 500, "event_call": 250, "join_gap": 1000},
    **{"stream_crowding": 500, "node_crowding": 100, "build_branch": 3000, "branch_call": 1000},
    **{"branch_gap": 1200, "chevron_switch": 200, "swap_call": 1250},
    **{"swap_gap": 300, "chain_call": 2500, "chain_gap": 1500},
)
MODEL = costs.CostModel(VARIED, {"has_pdl": True}, 0)

varied_loops = st.builds(
    lambda loop, branches, new: varied(loop, min(branches, loop.kernels), new_shapes=new),
    loops,
    st.integers(1, 8),
    st.booleans(),
)


def step_ns(path, loop):
    return choose.advise(MODEL, loop, with_pdl=False).options[path].step_ns


@pytest.mark.parametrize(
    ("path", "loop", "expected_ns"),
    [
        # The host sets the pace: its launches, and ten event calls.
        ("chevron", VariedLoop(32, 100, 9, 0, False, 4, False), 32 * 4000 + 10 * 250),
        ("chevron", VariedLoop(32, 100, 9, 32, False, 1, True), 32 * 4200),
        # The GPU does: the longest branch has 8 kernels.
        ("chevron", VariedLoop(30, 50_000, 9, 0, False, 4, False), 8 * 53_000 + 1000),
        ("graph_patched", VariedLoop(32, 100, 9, 0, False, 4, False), 2100 + 7 * 1300 + 3600),
        ("graph_patched", VariedLoop(32, 100, 9, 32, False, 1, True), 1550 + 32 * 1500),
        ("replay", VariedLoop(32, 100, 9, 32, False, 1, True), 1750 + 32 * 1600),
    ],
)
def test_a_step_is_what_its_parts_add_up_to(path, loop, expected_ns):
    assert step_ns(path, loop) == pytest.approx(expected_ns)


def test_with_waits_a_replay_of_new_shapes_beats_a_graph_that_is_patched_whole():
    loop = VariedLoop(200, 1000, 1000, 200, True, 1, True)
    assert step_ns("replay", loop) < 0.7 * step_ns("graph_patched", loop)


@given(loops, st.sampled_from(PATHS))
def test_their_costs_leave_one_chain_as_it_was(loop, path):
    assert total_ns(path, loop, VARIED) == total_ns(path, loop, ROUND)


@given(varied_loops, st.sampled_from(PATHS))
def test_no_path_beats_its_longest_branch_and_a_step_is_never_free(loop, path):
    total = total_ns(path, loop, VARIED)
    assert total > loop.kernels / loop.branches * loop.steps * loop.duration_ns
    assert total_ns(path, loop._replace(steps=loop.steps + 1), VARIED) > total


@given(varied_loops)
def test_a_loop_comes_back_from_its_name(loop):
    assert loop_at(point_of(loop)) == loop


def test_names_that_the_model_does_not_cover_are_no_loops():
    plain = point_of(Loop(8, 1, 1, 0, False))
    assert loop_at(f"{plain}/branches:1/shapes:1") == Loop(8, 1, 1, 0, False)
    assert [loop_at(f"{plain}/{axis}") for axis in ("shapes:4", "branches:0")] == [None, None]


@pytest.mark.parametrize(("host", "gpu"), [(0.5, 1.4), (2, 0.7)])
def test_the_fit_recovers_an_unlike_machine(host, gpu):
    machine = costs.Costs(
        **{k: v * (gpu if "gap" in k else host) for k, v in asdict(VARIED).items()}
    )
    fitted = fit(as_measured_on(machine)).costs
    errors = [
        total_ns(path, loop, fitted) / total_ns(path, loop, machine) - 1
        for loop in check.draw_varied_loops(MODEL, 30, 5, set())
        for path in PATHS
    ]
    assert np.percentile(np.abs(errors), 95) < 0.03


def test_a_run_with_too_few_of_them_still_gives_the_same_costs_for_one_chain():
    cases = as_measured_on(VARIED).cases
    whole = fit(Results({}, cases)).costs
    partial = fit(Results({}, [case for case in cases if "shapes" not in case.name.kernel])).costs
    assert (whole.has_varied, partial.has_varied) == (True, False)
    assert {name: ns for name, ns in asdict(partial).items() if ns}.items() <= asdict(whole).items()


def test_random_loops_have_each_kind_with_waits_and_without():
    drawn = check.draw_varied_loops(MODEL, 60, 1, set())
    assert drawn == check.draw_varied_loops(MODEL, 60, 1, set())
    assert len({(loop.branches > 1, loop.new_shapes, loop.waits) for loop in drawn}) == 6
    assert min(loop.kernels for loop in drawn) >= 8


def test_branches_raise_the_gain_and_new_shapes_lower_it():
    def gain(*flags):
        # Kernels so short that the GPU does not hide the cost of patching functions.
        found = advice("-k32", "--duration-us=0.05", "-s1000", "--changed=1", *flags)
        totals = {path["path"]: path["total_ns"] for path in found["paths"]}
        return totals["chevron"] / totals["replay"]

    assert gain("--branches=4") > 2 * gain() > 2 * gain("--new-shapes") > 2


def test_it_describes_the_loop_and_gives_the_lines_that_fork():
    process = launchbench("advise", *LOOP, "--branches=3", "--new-shapes", "-o", ".")
    assert (process.returncode, process.stderr) == (0, "")
    assert "on 3 branches, other functions in each step" in " ".join(process.stdout.split())
    assert "k % branches" in process.stdout
    assert "on 3 branches" in svg_text("advice.svg")


def test_costs_stored_without_them_serve_one_chain_and_say_what_is_missing():
    model = read_json(costs.REFERENCE)
    model["costs"] = {name: model["costs"][name] for name, ns in asdict(ROUND).items() if ns}
    stored = f"--results={saved(model, 'costs.json')}"
    assert advice(*LOOP, stored)["paths"] == advice(*LOOP)["paths"]
    for flag in ("--branches=2", "--new-shapes"):
        refusal = launchbench("advise", *LOOP, stored, flag)
        assert_refused(refusal, "has no costs of branches and new shapes")


def test_a_run_from_before_them_is_still_fitted():
    found = advice(*LOOP, f"--results={ROOT / 'results' / 'h200'}")
    assert (found["winner"], found["costs_ns"]["swap_call"]) == ("replay", 0)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([*LOOP, "--branches=33"], "must be 33 or more"),
        ([*LOOP, "--branches=0"], "--branches"),
        (["--check", "--new-shapes"], "--check takes no loop"),
        ([*LOOP, "--branches=9", "--verify"], "at most 8 branches"),
        ([*LOOP, "-k7", "--new-shapes", "--verify"], "8 kernels or more"),
    ],
)
def test_bad_input_is_refused(flags, cause):
    assert_refused(launchbench("advise", *flags), cause)


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_verify_runs_that_very_loop():
    loop = ["-k12", "--duration-us=3", "-s50", "--branches=3", "--new-shapes"]
    found = advice(*loop, "--verify", f"--results={costs.REFERENCE}", "-o", ".", stand_in=None)
    assert (found["loop"]["branches"], found["loop"]["new_shapes"]) == (3, True)
    assert all(path["measured_ns"] > 4 * 3000 * 50 for path in found["paths"])
