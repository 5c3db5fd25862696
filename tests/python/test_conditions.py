"""What a run notices around it, and how runs on one GPU take turns."""

import fcntl
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from support import BIN, ONE_CASE, TEST_PROGRAM, environment, launchbench, measure, strict_json

LOCK = Path("launchbench-gpu-FFFF:FF:00.0.lock")


def test_throttling_and_other_processes_stand_beside_the_figures():
    nvml = str(BIN / "nvml_stand_in")
    process = launchbench("run", "-f", ONE_CASE, "--rounds=2", "-o", ".", LD_LIBRARY_PATH=nvml)
    assert "The GPU was throttled by its power cap." in process.stdout
    assert "2 other processes were on the GPU." in process.stdout
    assert strict_json("results.json")["context"]["gpu_throttled_by"] == ["its power cap"]


def started(case_filter, stand_in, *flags):
    command = [TEST_PROGRAM, f"--benchmark_filter={case_filter}", "--benchmark_format=json", *flags]
    variables = environment(stand_in, LAUNCHBENCH_LOCK_DIR=".")
    return subprocess.Popen(
        command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_run_waits_for_the_one_before(is_interrupted):
    with LOCK.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with started(ONE_CASE, "plain", "--benchmark_dry_run", "--benchmark_out=out.json") as run:
            assert "waiting for another run" in run.stderr.readline()
            assert not Path("out.json").exists()
            if is_interrupted:
                run.send_signal(signal.SIGINT)
            else:
                fcntl.flock(held, fcntl.LOCK_UN)
            assert run.wait(60) == (130 if is_interrupted else 0)
    assert Path("out.json").exists() != is_interrupted


def test_a_run_holds_a_lock_that_any_user_can_take_and_that_dies_with_it():
    with started(ONE_CASE, "plain", "--progress", "--benchmark_repetitions=100000") as run:
        assert run.stderr.readline().startswith("round 0/")
        with LOCK.open() as lock:
            with pytest.raises(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            run.kill()
            run.wait()
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert stat.S_IMODE(LOCK.stat().st_mode) == 0o666


def test_without_a_place_for_the_lock_a_run_says_so_and_goes_on():
    process = measure(ONE_CASE, LAUNCHBENCH_LOCK_DIR="absent")
    assert process.returncode == 0
    assert "will not take turns: cannot open absent/" in process.stderr


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_a_second_run_waits_and_one_that_does_not_is_noticed():
    with started(ONE_CASE, None, "--progress", "--benchmark_repetitions=100000") as first:
        try:
            assert first.stderr.readline().startswith("round 0/")
            with started(ONE_CASE, None) as second:
                waiting = second.stderr.readline()
                second.kill()
            measure(ONE_CASE, stand_in=None)
        finally:
            first.kill()
    assert "waiting for another run" in waiting
    others = strict_json()["context"]["gpu_other_processes"]
    if others is None:
        pytest.skip("the driver does not list this GPU's processes")
    assert others >= 1
