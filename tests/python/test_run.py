"""`launchbench run`, on the stand-in driver and on a GPU."""

import contextlib
import io
import json
import signal
import subprocess
from pathlib import Path

import pytest

from launchbench import __version__
from launchbench.cli import main
from support import (
    ONE_CASE,
    TEST_PROGRAM,
    assert_refused,
    environment,
    launchbench,
    measure,
    strict_json,
)

SHORT_RUN = ("run", "--filter", ONE_CASE, "--rounds", "2")


def test_run_stores_results_and_prints_the_table():
    process = launchbench(*SHORT_RUN, "--plot")
    assert (process.returncode, process.stderr) == (0, "")
    (results,) = Path("runs").glob("*/results.json")
    assert strict_json(results)["context"]["rounds_finished"] == 2
    assert (results.parent / "overview.png").exists()
    assert "kernel: count" in process.stdout
    assert str(results) in process.stdout


def test_an_earlier_run_is_replaced_only_when_asked():
    launchbench(*SHORT_RUN, "-o", "out", "--plot")
    Path("out/users_own.svg").write_text("<svg/>")
    earlier = Path("out/results.json").read_bytes()
    assert_refused(launchbench(*SHORT_RUN, "-o", "out"), "--overwrite")
    assert_refused(launchbench(*SHORT_RUN, "-o", "out", "--overwrite", "-d", "5"), "no device 5")
    assert Path("out/results.json").read_bytes() == earlier
    assert launchbench(*SHORT_RUN, "-o", "out", "--overwrite").returncode == 0
    assert Path("out/results.json").read_bytes() != earlier
    assert {file.name for file in Path("out").iterdir()} == {"results.json", "users_own.svg"}


def test_google_benchmarks_variables_do_not_override_the_options():
    process = launchbench(*SHORT_RUN, "--json", BENCHMARK_DRY_RUN="1")
    assert json.loads(process.stdout)["cases"][0]["rounds"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--device", "9"], "there is no device 9"),
        (["--device", "first"], "--device"),
        (["--cpu", "1", "--no-pin"], "--no-pin"),
        (["--filter", "$(nothing)"], "matches no case"),
        (["-o", "/proc/launchbench"], "cannot write to /proc/launchbench"),
        (["-o", "/proc"], "cannot write '/proc/results.json'"),
        (["-o", "/dev/null"], "not a folder"),
        (["--program", "absent"], "cannot run"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing_behind(arguments, cause):
    assert_refused(launchbench(*SHORT_RUN, *arguments), cause)
    assert list(Path().iterdir()) == []


def test_no_gpu_is_status_3():
    assert_refused(launchbench(*SHORT_RUN, stand_in="no_device"), "no usable GPU", 3)


def test_a_failed_validation_is_status_1_with_the_rest_reported():
    process = launchbench("run", "-f", "enqueue/(dropping|driver)/count", "--rounds=2", "--json")
    assert process.returncode == 1
    assert [case["status"] for case in json.loads(process.stdout)["cases"]] == ["measured", "error"]


def interrupt_after_two_rounds(case_filter, stand_in):
    flags = ["--progress", "--benchmark_repetitions=100000", "--benchmark_out=out.json"]
    command = [TEST_PROGRAM, f"--benchmark_filter={case_filter}", *flags]
    with subprocess.Popen(command, env=environment(stand_in), stderr=subprocess.PIPE) as process:
        assert any(line.startswith(b"round 2/") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    results = strict_json()
    assert (process.returncode, results["context"]["run_end"]) == (130, "interrupted")
    rounds = [row["round"] for row in results["benchmarks"] if "round" in row]
    return rounds, list(range(results["context"]["rounds_finished"]))


def test_ctrl_c_keeps_the_finished_rounds():
    stored, finished = interrupt_after_two_rounds("enqueue/(driver|module)/count", "plain")
    assert len(finished) >= 2
    assert stored == finished * 2


def test_run_passes_an_interrupt_on_and_shows_what_was_kept():
    # Once the program has finished a round, this wrapper's helper interrupts launchbench alone.
    wrapper = Path("wrapper")
    wrapper.write_text(
        f'#!/bin/bash\nexec "{TEST_PROGRAM}" "$@" '
        '2> >(grep -qm1 "^round 1/" && kill -INT "$PPID"; cat >/dev/null)\n'
    )
    wrapper.chmod(0o755)
    process = launchbench("run", "-f", ONE_CASE, "--rounds=100000", "--program", wrapper)
    assert process.returncode == 130, process.stderr
    assert "The run was interrupted after" in process.stdout


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("case", ["device/chevron/spin", "throughput/resident/spin"])
def test_on_the_gpu_ctrl_c_stops_a_run_whose_kernels_wait_for_the_host(case):
    stored, finished = interrupt_after_two_rounds(case, None)
    assert stored == finished


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_every_case_validates():
    process = launchbench("run", "--rounds=1", "--seconds=0.1", "--json", stand_in=None)
    assert process.returncode == 0, process.stderr
    cases = json.loads(process.stdout)["cases"]
    for case in cases:
        bypasses_gate = (case["suite"], case["path"]) == ("device", "resident")
        assert case["median_ns"] or bypasses_gate or " needs " in case["reason"], case


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_a_path_that_blocks_behind_the_gate_is_skipped():
    assert measure("device/blocking/count", stand_in=None).returncode == 0
    assert "the host blocks" in strict_json()["benchmarks"][0]["skip_message"]


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_blocking_launches_skip_the_gate_and_do_not_hang():
    arguments = "run", "-f", "/(chevron|resident)/count", "--rounds=1", "--json"
    process = launchbench(*arguments, stand_in=None, CUDA_LAUNCH_BLOCKING="1")
    assert process.returncode == 0
    cases = json.loads(process.stdout)["cases"]
    assert {(case["suite"], case["path"]) for case in cases if case["median_ns"]} == {
        (suite, "chevron") for suite in ("enqueue", "throughput", "round_trip", "steps")
    }


def test_a_program_can_call_main_and_keep_its_output(monkeypatch):
    monkeypatch.setattr("sys.argv", ["launchbench", "--version"])
    with contextlib.redirect_stdout(io.StringIO()) as output, pytest.raises(SystemExit):
        main()
    assert output.getvalue() == f"launchbench {__version__}\n"
