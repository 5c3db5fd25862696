"""Which cases a run takes: --full, filters that name a study, and axes."""

import json

import pytest

from support import ONE_CASE, assert_refused, launchbench, measure, strict_json

CORE = {"enqueue", "device", "throughput", "round_trip", "steps"}
STUDIES = {
    "anatomy",
    "duration",
    "arguments",
    "geometry",
    "graph_life",
    "cold",
    "contention",
    "tail",
    "whole_loop",
}


def listed(case_filter, *flags):
    return measure(case_filter, "--benchmark_list_tests", *flags).stdout.split()


@pytest.mark.parametrize(
    ("case_filter", "flags", "suites"),
    [
        ("all", [], CORE),
        ("/driver/count", [], CORE - {"steps"}),
        ("-tail", [], CORE),
        ("all", ["--full"], CORE | STUDIES),
        ("-^cold/", ["--full"], CORE | STUDIES - {"cold"}),
        ("^(enqueue|tail)/", [], {"enqueue", "tail"}),
    ],
)
def test_a_study_runs_in_a_full_run_or_when_it_is_named(case_filter, flags, suites):
    names = listed(case_filter, *flags)
    assert {name.split("/")[0] for name in names} == suites
    assert len(set(names)) == len(names)


def test_axes_take_other_values():
    assert listed("^steps/replay/count/[^s]*$", "--axis=length=8", "--axis=steps.changed=0,50") == [
        "steps/replay/count/length:8/changed:0",
        "steps/replay/count/length:8/changed:50",
        "steps/replay/count/length:8/changed:0/wait:1",
        "steps/replay/count/length:8/changed:50/wait:1",
    ]


def test_run_passes_axes_on():
    axes = "-a", "threads=1", "-a", "streams=3,legacy"
    process = launchbench("run", "-f", "contention/driver", *axes, "--rounds=1", "--json")
    assert [(case["kernel"], case["status"]) for case in json.loads(process.stdout)["cases"]] == [
        ("count/threads:1/streams:3", "measured"),
        ("count/threads:1/streams:legacy", "measured"),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-f", "arguments", "-a", "bytes=100"], "takes 0, 16, 64"),
        (["-f", "cold", "-a", "image=exe"], "takes cubin, fatbin, ptx, ptx_cached; not 'exe'"),
        (["-f", "duration", "-a", "us=5"], "no chosen case has the axis us; they have duration.ns"),
        (["-a", "length=1", "-a", "length=2"], "sets length twice"),
        (["-f", "idle_us"], "only with --full or if the filter names it"),
        (["--seconds", "nan"], "positive"),
        (["--margin", "-1"], "from 0 to 100"),
        (["--slow", "driver"], "path=percent"),
        (["--slow", "drivre=10"], "the path drivre"),
    ],
)
def test_bad_choices_are_refused_before_any_gpu_is_needed(arguments, cause):
    assert_refused(launchbench("run", *arguments, stand_in="no_device"), cause)


def test_steps_too_short_for_their_shapes_are_skipped():
    assert measure("steps/replay/count/.*shapes", "--axis=length=1").returncode == 0
    assert [row["skip_message"] for row in strict_json()["benchmarks"]] == [
        "a step of this length has too few shapes"
    ] * 6


def test_a_slowed_run_says_so():
    process = launchbench("run", "-f", ONE_CASE, "--seconds=0.01", "--slow", "driver=12.5")
    assert "driver was slowed by 12.5% on purpose" in process.stdout


def test_suites_can_be_left_out_but_not_all():
    assert listed("^(enqueue|device)/driver/count$", "--without=tail,device") == [ONE_CASE]
    assert_refused(measure("^device/", "--without=device"), "left out, such as device")
