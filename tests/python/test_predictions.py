"""Predictions from real traces, against the times that were measured with them."""

import json
import re
import shutil
import sys
from pathlib import Path
from statistics import median
from textwrap import indent

import pytest

from launchbench.analyse.remedies import snippets
from launchbench.analyse.trace.diagnosis import examine
from launchbench.read.calibration import REFERENCE, read_calibration
from launchbench.read.traces import read_trace
from support import ROOT, execute, launchbench

ARCHIVES = [ROOT / "tests" / "data" / f"{name}.tar.xz" for name in ("workloads", "programs")]
RECORDED = ROOT / "results" / "h100" / "profile"
SCORE_BLIND = sys.executable, ROOT / "bench" / "blind" / "score.py"


def results_page():
    return (ROOT / "docs" / "results.md").read_text()


@pytest.fixture(scope="module")
def workloads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workloads")
    for archive in ARCHIVES:
        shutil.unpack_archive(archive, folder)
    return folder


def test_the_default_calibration_is_the_recorded_one(workloads):
    recorded = read_calibration(RECORDED)
    assert read_calibration(REFERENCE) == recorded == read_calibration(workloads / "suites")


def test_our_workloads_are_predicted_as_the_docs_say(workloads):
    table = execute([sys.executable, ROOT / "bench" / "predictions" / "score.py", workloads]).stdout
    errors = [abs(float(error)) for error in re.findall(r"([-+][\d.]+)% \|", table)]
    assert (len(errors), max(errors) <= 20, median(errors) <= 10) == (11, True, True), table
    docs = results_page()
    assert [row for row in table.splitlines() if row.endswith("% |") and row not in docs] == []


def test_the_walk_through_shows_what_its_commands_print(workloads):
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    commands = re.findall(r"^launchbench (trace (?:.*\\\n)?.*)", page, re.MULTILINE)
    Path("runs").mkdir()
    Path("runs/recorded").symlink_to(workloads)
    Path("results").symlink_to(ROOT / "results")
    printed = [launchbench(*e.replace("\\", "").split(), "--no-plot").stdout for e in commands]
    printed += [file.read_text() for file in Path("results/h200/train").iterdir()]
    shown = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert (len(commands), len(shown)) == (4, 6)
    assert [block for block in shown if block not in "".join(printed)] == []
    assert "Loop: 218 x 1 graph (the step)." in printed[1]


def test_the_walk_throughs_program_has_the_printed_lines():
    assert indent(snippets.TORCH_GRAPH, "    ") in (ROOT / "examples" / "train.py").read_text()


@pytest.mark.parametrize(
    "file",
    [
        "neural_field_fitting.json",
        "particle_filter.json",
        "vae_training.json",
        "vibration_monitor.sqlite",
    ],
)
def test_the_first_blind_tests_misses_are_now_predicted_as_the_docs_say(workloads, file):
    name, folder = file.partition(".")[0], ROOT / "results" / "h200" / "blind"
    times = json.loads((folder / f"{name}.json").read_text())["times"]
    trace, eager_us = read_trace(workloads / "blind" / file), times["eager"]["step_us"]
    found = examine(trace, read_calibration(folder), None, eager_us).diagnosis
    error = found.remedies[0].predicted_step_us / times[found.remedies[0].kind]["step_us"] - 1
    assert (found.verdict, found.step.capture_breakers) == ("launch_bound", {})
    assert re.search(rf"^\| {name} \|.* {re.escape(f'{error:+.1%}')} \|$", results_page(), re.M)


def test_every_blind_program_has_its_score_in_the_docs():
    tables = [execute([*SCORE_BLIND, each]).stdout for each in ROOT.glob("results/*/blind")]
    lines = [line for table in tables for line in table.splitlines()]
    assert [line for line in lines if line not in results_page()] == []
    programs = json.loads((ROOT / "bench" / "blind" / "programs" / "expected.json").read_text())
    assert [name for name in programs if f"| {name} |" not in "".join(tables)] == []


def test_a_blind_program_that_failed_counts_against_the_score():
    shutil.copy(ROOT / "results" / "h200" / "blind" / "mobilenet_camera.json", ".")
    Path("star_cluster.json").write_text("null")
    table = execute([*SCORE_BLIND, "."]).stdout
    assert "Of 2, 1 get the right step and 1 the right verdict" in table
    assert "the worst inf%" in table


def test_a_blind_record_is_never_replaced():
    Path("star_cluster.json").write_text("{}")
    process = execute([sys.executable, ROOT / "bench" / "blind" / "record.py", "."])
    assert (process.returncode, Path("star_cluster.json").read_text()) == (1, "{}")
    assert "already holds a record of star_cluster" in process.stderr


def test_a_traced_step_is_carried_over_to_advise(workloads):
    file = workloads / "decoder" / "report.sqlite"
    traced = json.loads(launchbench("trace", file, "--step-us=89.4", "--no-plot", "--json").stdout)
    assert traced["payback"]["steps"] in (1, 2)
    command = traced["payback"]["advise_command"].split()[1:]
    advised = json.loads(launchbench(*command, "--no-plot", "--json").stdout)
    graph = next(path for path in advised["paths"] if path["path"] == "graph_patched")
    assert advised["loop"]["kernels"] == 23
    assert graph["step_ns"] == pytest.approx(1e3 * traced["predicted_graph_step_us"], rel=0.05)


def test_other_workloads_are_predicted_within_a_fifth(test_data):
    folder, verdicts = test_data / "traces", {}
    for name, times in json.loads((folder / "step_times.json").read_text())["workloads"].items():
        found = examine(read_trace(folder / f"{name}.json.gz"), read_calibration(None)).diagnosis
        assert found.predicted_graph_step_us == pytest.approx(times["graph_step_us"], rel=0.2)
        verdicts[name] = found.verdict
    assert verdicts == {
        "mlp_small": "launch_bound",
        "resnet18_b1": "launch_bound",
        "mlp_large": "gpu_bound",
    }


def test_the_traces_hold_no_environment_host_name_or_path(workloads):
    private = re.compile(rb"PATH=|host_?name|SYSTEM_ENV|_CAPTURE|/(tmp|opt|usr|home|root)/", re.I)
    files = list(filter(Path.is_file, workloads.rglob("*")))
    assert len(files) == 17
    assert [file.name for file in files if private.search(file.read_bytes())] == []
