"""The steps suite, from the program's cases to its table and plots."""

import json
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.findings import analyse
from launchbench.read.names import CaseName, split_axes
from launchbench.read.results import read_results
from launchbench.show.plots import figures
from support import (
    BIN,
    assert_refused,
    document,
    launchbench,
    measure,
    rows,
    saved,
    skipped,
    strict_json,
)

# Chevrons do not go through the stand-in.
PATHS = ["graph_patched", "graph_patched_pdl", "replay", "replay_pdl"]


def with_host(name, times, host_times):
    return [
        row | {"host_ns": host} for row, host in zip(rows(name, times), host_times, strict=True)
    ]


def test_every_point_validates_on_every_path_and_is_tabled_and_plotted():
    process = launchbench("run", "-f", "^steps/[gr]", "--rounds=1", "--plot", "--json", "-o", "out")
    assert process.returncode == 0, process.stderr
    found = json.loads(process.stdout)
    assert Counter(case["path"] for case in found["cases"]) == dict.fromkeys(PATHS, 25)
    assert [case["name"] for case in found["cases"] if not case["host_ns"]] == []
    assert {"out/steps.png", "out/steps-2.png"} <= set(found["plots"])
    table = launchbench("plot", "out").stdout.splitlines()
    assert table[0].split()[-4:] == PATHS
    assert sum(line.startswith("length:") for line in table) == 25


def test_a_lost_patch_fails_validation_wherever_arguments_change():
    process = measure(
        "steps/(replay|graph_patched)/count/length:32/changed:[0-9]+$", stand_in="loses_patches"
    )
    assert process.returncode == 1
    failed = {row["run_name"] for row in strict_json()["benchmarks"] if row.get("error_occurred")}
    assert failed == {
        f"steps/{path}/count/length:32/changed:{changed}/manual_time"
        for path in ("replay", "graph_patched")
        for changed in (10, 100)
    }


def ranges_of_replay(point):
    recorder = str(BIN / "libnvtx_recorder.so")
    process = measure(f"steps/replay/count/length:32/{point}$", NVTX_INJECTION64_PATH=recorder)
    ours = [line for line in process.stdout.splitlines() if line.startswith("nvtx klaunch")]
    return Counter(line.split()[-1] for line in ours)


@pytest.mark.parametrize(
    ("point", "patched"), [("changed:0", 0), ("changed:100", 213), ("changed:100/branches:4", 213)]
)
def test_nvtx_shows_what_replay_did_with_each_of_216_steps(point, patched):
    assert ranges_of_replay(point) == Counter(build=1, direct=2, patch=patched, replay=214)


# The stand-in is always idle, so they get a shared graph and then chains of three lengths.
@pytest.mark.parametrize(("point", "builds"), [("shapes:0", 4), ("shapes:4", 4 + 4)])
def test_only_shapes_that_recur_get_graphs_of_their_own(point, builds):
    ranges = ranges_of_replay(f"changed:100/{point}")
    assert ranges["build"] == builds
    assert ranges["replay"] > 200


def test_every_fourth_sample_has_two_warm_ups_so_that_no_period_hides_in_them():
    recorder = str(BIN / "libnvtx_recorder.so")
    case = "steps/replay/count/length:32/changed:0$"
    process = measure(case, "--benchmark_repetitions=7", NVTX_INJECTION64_PATH=recorder)
    ours = [line for line in process.stdout.splitlines() if line.startswith("nvtx klaunch")]
    steps = sum(line.split()[-1] in ("replay", "direct") for line in ours)
    samples, timed, warm_up = 8, 64, 8
    assert steps == samples * (timed + warm_up) + 2 * warm_up


def test_replay_is_held_against_its_own_floor_round_by_round():
    content = document(
        with_host("steps/graph_patched/count/length:1", [100, 200, 400], [50, 90, 10]),
        with_host("steps/replay/count/length:1", [110, 220, 400], [70, 120, 500]),
        with_host("steps/replay_pdl/count/length:1", [1, 1, 1], [1, 1, 1]),
    )
    _, replay, replay_pdl = analyse(read_results(saved(content))).cases.values()
    assert replay.ratio_to_patched.median == pytest.approx(1.1)
    assert (replay.host_ns, replay.host_ns_above_patched) == (120, 30)
    assert (replay_pdl.ratio_to_patched, replay_pdl.host_ns_above_patched) == (None, None)


@pytest.mark.parametrize("host", [-1, "5", 1e300])
def test_an_impossible_host_time_is_refused(host):
    file = saved(document(with_host("steps/replay/count", [1], [host])))
    assert_refused(launchbench("plot", file), "'host_ns'")


def test_a_skip_is_a_gap_in_the_line_and_not_a_zero():
    name = "steps/replay/count/length:{}/changed:0".format
    content = document(rows(name(1), [30]), skipped(name(2), "why"), rows(name(4), [10]))
    figure = dict(figures(analyse(read_results(saved(content)))))["steps"]
    first, gap, last = figure.axes[0].lines[0].get_ydata()
    assert (first, math.isnan(gap), last) == (30, True, 10)


@given(st.dictionaries(st.from_regex(r"[a-z_]{1,8}", fullmatch=True), st.integers(0, 10**9)))
def test_axes_survive_a_name(axes):
    name = CaseName("steps", "replay", "/".join(["count", *(f"{k}:{v}" for k, v in axes.items())]))
    assert split_axes(name.kernel) == ("count", axes)


@pytest.mark.parametrize("kernel", ["a/b", "a/n:1/n:2", "a/n:-1", "a/n:01"])
def test_what_is_no_axis_stays_in_the_kernels_name(kernel):
    assert split_axes(kernel) == (kernel, {})
