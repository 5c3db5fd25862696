"""A user's kernels and callables, registered in C++: see tests/support/test_subjects.cu."""

import json
from pathlib import Path

import pytest

from launchbench.read.results import read_results
from support import BIN, LAUNCHBENCH, SUBJECTS, assert_refused, execute, svg_text

# All but chevron, runtime and device_graph, which need more than a stand-in for the driver.
STAND_IN_PATHS = "([^crd][^/]*|callable|cluster|cooperative|driver|re[^/]*)"


def run(machine, kernels, *flags, suites="[^/]*", **variables):
    paths = STAND_IN_PATHS if machine else "[^/]*"
    command = [
        SUBJECTS,
        f"--benchmark_filter=^({suites})/{paths}/({kernels})(/|$)",
        *("--benchmark_repetitions=2", "--benchmark_min_time=1x", "--benchmark_out=out.json"),
    ]
    return execute([*command, *flags], machine, **variables)


def cases_by_status():
    found = {"measured": {}, "skipped": {}, "error": {}}
    for case in read_results(Path("out.json")).cases:
        found[case.status][str(case.name)] = case.reason
    return found


def notes():
    return read_results(Path("out.json")).context.get("kernel_notes", {})


def test_a_kernel_gets_every_suite_and_path_that_applies(machine):
    process = run(machine, "sound|in_place|large|tolerated")
    assert process.returncode == 0, process.stderr
    cases = cases_by_status()
    paths = ["driver", "kernel_get", "cooperative", "cluster", "graph", "wrapper", "wrapper_graph"]
    paths += [] if machine else ["chevron", "runtime", "device_graph"]
    for suite in ("enqueue", "device", "throughput", "round_trip"):
        assert {f"{suite}/{path}/sound" for path in paths} <= cases["measured"].keys()
    for kernel in ("sound", "in_place", "large", "tolerated"):
        assert f"steps/replay/{kernel}/length:32/changed:100" in cases["measured"]
    assert "no body" in cases["skipped"]["enqueue/grid_sync/sound"]
    assert "not declared to wait" in cases["skipped"]["enqueue/pdl/sound"]


def test_declared_needs_open_and_close_paths(machine):
    process = run(machine, "whole_grid|in_turn|idle")
    assert process.returncode == 0, process.stderr
    cases = cases_by_status()
    assert {
        "device/graph_pdl/in_turn",
        "steps/replay_pdl/in_turn/length:4/changed:100",
        "device/cooperative/whole_grid",
        "device/driver/whole_grid",
        "device/graph/whole_grid",
        "steps/graph_patched/whole_grid/length:4/changed:100",
    } <= cases["measured"].keys()
    assert "needs a cooperative launch" in cases["skipped"]["device/kernel_get/whole_grid"]
    assert "no buffer" in cases["skipped"]["steps/replay/idle/length:4/changed:100"]
    assert "no path's output is checked" in notes()["idle"][0]


def test_a_callable_is_priced_against_its_raw_calls_and_its_graph(machine):
    process = run(machine, "sequence")
    assert process.returncode == 0, process.stderr
    assert {
        *(f"throughput/{path}/sequence" for path in ("callable", "driver", "graph")),
        *(f"steps/{path}/sequence/length:4/changed:100" for path in ("driver", "replay")),
    } <= cases_by_status()["measured"].keys()
    assert "enqueues 3 pieces" in notes()["sequence"][0]


def test_a_long_kernel_gets_short_bursts(machine):
    process = run(machine, "slow", suites="throughput|steps")
    assert process.returncode == 0, process.stderr
    assert "hold 2, not 128" in notes()["slow"][0]
    assert "too long" in cases_by_status()["skipped"]["steps/replay/slow/length:32/changed:0"]


def test_a_very_long_kernel_is_not_run_at_length_nor_past_its_seconds():
    flags = ["--benchmark_filter=/(driver|graph)/very_slow", "--seconds=0.1", "--timeout=1"]
    assert execute([SUBJECTS, *flags, "--benchmark_out=out.json"], "plain").returncode == 0
    suites = {name.split("/")[0] for name in cases_by_status()["measured"]}
    assert suites == {"enqueue", "device", "round_trip"}
    context = read_results(Path("out.json")).context
    assert (context["kernel_bursts"], context["rounds_finished"]) == ({"very_slow": 1}, 1)


def test_a_callable_keeps_the_memory_that_it_owns(machine):
    process = run(machine, "owning")
    assert process.returncode == 0, process.stderr
    assert "device/graph/owning" in cases_by_status()["measured"]


def test_the_tail_study_takes_each_kernel():
    listed = execute([SUBJECTS, "--benchmark_filter=^tail/graph/", "--benchmark_list_tests"]).stdout
    assert {"tail/graph/sound/stall_ms:50", "tail/graph/sequence/stall_ms:50"} <= {*listed.split()}


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("bad_check", "its own check fails"),
        ("bad_length", "writes past the 99 elements of argument 3"),
        ("bad_repeat", "set a tolerance"),
        ("bad_stream", "callable enqueues nothing on the stream"),
        ("bad_enum", "the callable returned the status 7"),
        ("bad_status", "the callable failed with CUDA_ERROR_INVALID_VALUE"),
    ],
)
def test_a_wrong_kernel_is_one_error_and_the_next_is_measured(machine, kernel, cause):
    process = run(machine, f"{kernel}|last", suites="round_trip")
    assert_refused_kernel(process, kernel, cause)
    assert {name.split("/")[2] for name in cases_by_status()["measured"]} == {"last"}


def assert_refused_kernel(process, kernel, cause):
    assert process.returncode == 1, process.stderr
    ((name, reason),) = cases_by_status()["error"].items()
    assert name.split("/")[2] == kernel
    assert cause in reason
    assert f"{name}: {reason}" in process.stderr


def test_a_wrapper_that_does_other_work_fails_alone(machine):
    assert run(machine, "bad_wrapper", suites="enqueue").returncode == 1
    errors = cases_by_status()["error"]
    assert errors.keys() == {"enqueue/wrapper/bad_wrapper", "enqueue/wrapper_graph/bad_wrapper"}
    assert "element 99 of argument 3 is 0 and not" in errors["enqueue/wrapper/bad_wrapper"]


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_a_callable_that_waits_keeps_its_direct_figures():
    process = run(None, "bad_wait|last", suites="throughput|device")
    assert process.returncode == 0, process.stderr
    cases = cases_by_status()
    assert {"throughput/callable/bad_wait", "device/chevron/last"} <= cases["measured"].keys()
    assert "cannot be captured" in cases["skipped"]["throughput/graph/bad_wait"]


@pytest.mark.parametrize(
    ("kernel", "cause", "end"),
    [
        ("faulting", "CUDA_ERROR_ILLEGAL_ADDRESS", "gpu_fault"),
        ("endless", "had not ended after 1.5 s", "time_out"),
        ("endless_later", "had not ended after 1.5 s", "time_out"),
    ],
)
def test_a_fault_or_a_hang_is_named_and_earlier_results_are_kept(machine, kernel, cause, end):
    process = run(machine, f"sound|{kernel}|last", "--timeout=1.5", suites="throughput")
    assert_refused_kernel(process, kernel, cause)
    results = read_results(Path("out.json"))
    assert results.context["run_end"] == end
    kept = next(case for case in results.cases if str(case.name) == "throughput/graph/sound")
    assert len(kept.rounds) == 2
    assert "before this kernel's turn" in cases_by_status()["skipped"]["throughput/graph/last"]


def test_too_large_a_buffer_is_refused_before_any_kernel_is_timed(machine):
    assert_refused(run(machine, "sound|bad_size"), "bad_size: its buffers take 4096.0 GiB")
    assert not Path("out.json").exists()


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_too_large_a_block_is_refused_before_any_kernel_is_timed():
    assert_refused(run(None, "sound|bad_block"), "bad_block: a block of 2048")
    assert not Path("out.json").exists()


@pytest.mark.parametrize("name", ["sound", "a/b", "", 'a"b', "x" * 121])
def test_a_name_that_is_taken_or_unfit_is_refused(name):
    assert_refused(run("plain", "sound", LAUNCHBENCH_FURTHER_NAME=name), "the name '")


def test_run_shows_a_callable_against_its_raw_calls():
    flags = ["-f", "^(enqueue|steps)/.*/sequence", "--rounds=1", "--plot", "-o", "out"]
    process = execute([*LAUNCHBENCH, "run", "--program", SUBJECTS, *flags], "plain")
    assert process.returncode == 0, process.stderr
    assert "ratio to driver." in process.stdout
    assert "sequence: Figures are for one call" in process.stdout
    assert "ratio to driver" in svg_text("out/overview.svg")
    assert Path("out/steps.png").exists()


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("example", ["saxpy", "cub", "cublas"])
def test_on_the_gpu_each_example_measures_its_graph_and_raw_calls(example):
    if not (program := BIN / f"bench-{example}").exists():
        pytest.skip(f"{program.name} is not built")
    flags = ["--program", program, "-f", "^(enqueue|device)/", "--seconds=0.2", "--json"]
    process = execute([*LAUNCHBENCH, "run", *flags])
    assert process.returncode == 0, process.stderr
    measured = [case for case in json.loads(process.stdout)["cases"] if case["median_ns"]]
    assert {"driver", "graph"} <= {case["path"] for case in measured}
