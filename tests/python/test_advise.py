"""launchbench advise"""

import json
import os
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest

from launchbench.analyse.advice.loops import measurements_in
from launchbench.analyse.advice.model import PATHS, Loop, varied
from launchbench.nvcc import find_nvcc
from launchbench.read import costs
from launchbench.read.json_file import read_json
from launchbench.read.results import read_results
from launchbench.show.advice_code import code_lines
from support import ROOT, assert_refused, document, failed, launchbench, rows, saved, svg_text

CHECK = ROOT / "results" / "h100" / "advise"
LOOP = ["--kernels=32", "--duration-us=1", "--steps=1000"]


def advice(*flags, **variables):
    process = launchbench("advise", *flags, "--json", "--no-plot", **variables)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_it_names_the_winner_its_payback_its_demands_and_its_lines():
    process = launchbench("advise", *LOOP, "--changed=25%", "-o", ".", stand_in="no_device")
    for expected in (
        "1,000 steps of 32 kernels of 1 us, 8 with new arguments",
        "Use klaunch::replay",
        "A graph pays back from",
        "Every step launches the same kernels",
        "klaunch::replay step{stream};",
        "a recorded machine's costs",
    ):
        assert expected in process.stdout
    assert "kernels in a step" in svg_text("advice.svg")


def test_a_note_on_the_fits_kernel_stands_beside_the_advice():
    model = read_json(CHECK / "costs.json")
    model["context"]["kernel_notes"] = {"spin": ["The timer is coarse."]}
    notes = advice(*LOOP, "--results", saved(model, "costs.json"))["notes"]
    assert "The fit's run: spin: The timer is coarse." in notes


def test_a_graph_of_one_long_kernel_never_pays_back_where_it_leaves_the_longer_gap():
    model = read_json(CHECK / "costs.json")
    model["costs"]["graph_gap"] = model["costs"]["stream_gap"] + 100
    loop = "-k1", "--duration-us=100", "-s1000", "--changed=1"
    found = advice(*loop, "--results", saved(model, "costs.json"))
    assert (found["winner"], found["graph_pays_back_steps"]) == ("chevron", None)


def test_dependent_launch_is_advised_only_on_request():
    assert "pdl" not in advice(*LOOP)["winner"]
    asked = advice(*LOOP, "--pdl")
    assert asked["winner"] == "replay_pdl"
    assert "wait_for_predecessor" in asked["demands"][-1]


def test_a_profilers_duration_is_shortened_by_what_the_model_counts_as_a_gap():
    loop = advice("-k4", "--duration-us=10", "-s9", "--traced")["loop"]
    assert 8500 < loop["duration_ns"] < 9200


@pytest.mark.parametrize("loop", [("-k1", "-s1", "0"), ("-k100000", "-s1000000000", "1e6")])
def test_the_extremes_are_plotted(loop):
    process = launchbench(
        "advise", *loop[:2], "--duration-us", loop[2], "--wait", "--pdl", "-o", "."
    )
    assert (process.returncode, process.stderr) == (0, "")
    assert Path("advice.png").exists()


def test_the_newest_run_that_can_be_fitted_is_taken():
    saved(document(rows("enqueue/driver/count", [1])), "runs/c/results.json")
    saved(b"{", "runs/b/results.json")
    fitted = saved((CHECK / "results.json.gz").read_bytes(), "runs/a/results.json.gz")
    os.utime(fitted, (1, 1))
    found = advice(*LOOP)
    assert found["results"] == str(fitted)
    assert [note for note in found["notes"] if "Passed over runs/b" in note]


def test_the_default_costs_are_those_of_the_recorded_run():
    assert costs.REFERENCE.read_text() == (CHECK / costs.FILE_NAME).read_text()
    stored, fitted = (advice(*LOOP, *flags)["paths"] for flags in ([], [f"--results={CHECK}"]))
    for one, other in zip(stored, fitted, strict=True):
        assert one["total_ns"] == pytest.approx(other["total_ns"], rel=0.005)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (LOOP[:2], "describe the loop with"),
        ([*LOOP, "--changed=25"], "a fraction from 0 to 1, or a percentage"),
        ([*LOOP, "--changed=nan"], "a fraction from 0 to 1"),
        ([*LOOP, "--duration-us=nan"], "it must be from 0"),
        ([*LOOP, "--kernels=0"], "--kernels"),
        ([*LOOP, "--check"], "--check takes no loop"),
        ([*LOOP, "--results=other.json"], "it has no whole_loop results"),
        ([*LOOP, "--results=costs.json"], "has no usable node_gap"),
        ([*LOOP, "--results=newer.json"], "not a cost model of format 1"),
        (["-k9", "--duration-us=1e6", "-s99", "--verify", f"--results={CHECK}"], "fewer --steps"),
        (["--from=."], "results.json"),
    ],
)
def test_bad_input_is_refused(flags, cause):
    saved(document(rows("enqueue/driver/count", [1])), "other.json")
    model = json.loads(costs.REFERENCE.read_text())
    saved(model | {"costs": model["costs"] | {"node_gap": "1"}}, "costs.json")
    saved(model | {costs.FORMAT_KEY: 2}, "newer.json")
    assert_refused(launchbench("advise", *flags), cause)


def test_verify_needs_a_gpu():
    process = launchbench("advise", *LOOP, "--verify", stand_in="no_device")
    assert_refused(process, "no usable GPU", status=3)


@pytest.mark.usefixtures("gpu")
def test_on_the_gpu_verify_runs_that_very_loop():
    loop = ["-k7", "--duration-us=3", "-s50", "--changed=0.3", "--wait"]
    found = advice(*loop, "--verify", f"--results={CHECK}", "-o", ".", stand_in=None)
    measured = measurements_in(read_results(Path("loops.json")).cases)
    assert list(measured) == [Loop(7, 3000, 50, 2, True)]
    assert all(path["measured_ns"] > 7 * 3000 * 50 for path in found["paths"])


def test_the_recorded_check_is_as_the_docs_give_it():
    shutil.copytree(CHECK, "check")
    process = launchbench("advise", "--from=check", "--json")
    found = json.loads(process.stdout)
    assert len(found["trials"]) == 160
    assert process.returncode == (not all(check["passed"] for check in found["checks"]))
    docs = (ROOT / "docs" / "results.md").read_text()
    assert [check for check in found["checks"] if check["found"] not in docs] == []
    assert "always chevrons" in svg_text("check/check.svg")


def test_a_check_with_failed_or_seen_loops_is_refused():
    shutil.copytree(CHECK, "check")
    run = read_json(Path("check/loops.json.gz"))
    name = "whole_loop/chevron/spin/length:1/ns:1/steps:1/changing:0/wait:0"
    saved(run | {"benchmarks": run["benchmarks"] + failed(name, "wrong")}, "check/loops.json")
    assert_refused(launchbench("advise", "--from=check"), f"{name}: wrong")
    Path("check/loops.json").unlink()
    shutil.copy("check/results.json.gz", "check/loops.json.gz")
    assert_refused(launchbench("advise", "--from=check"), "100 loops that its fit never saw")


def test_every_paths_lines_compile():
    source = [
        "#include <klaunch/klaunch.hpp>",
        "__global__ void my_kernel(float*, float) {}",
        "float value(int, int);",
        "int which(int, int);",
    ]
    for number, (path, changing, branches, new) in enumerate(product(PATHS, *[(0, 1)] * 3)):
        loop = varied(Loop(2, 1, 1, changing, bool(changing)), 1 + branches, new_shapes=bool(new))
        source += [
            f"void loop{number}(klaunch::device& device, klaunch::stream& stream, float* x,",
            "klaunch::launch_config shape, dim3 grid, dim3 block, int steps, int kernels,",
            "std::vector<int> changing, int branches, klaunch::stream* streams,",
            "cudaEvent_t* events, std::vector<void (*)(float*, float)> functions) {",
            *code_lines(path, loop),
            "}",
        ]
    file = saved("\n".join(source).encode(), "lines.cu")
    command = [find_nvcc(), "-std=c++17", "-I", ROOT / "lib" / "include", "--cuda", file]
    compiled = subprocess.run(command, capture_output=True, text=True, check=False)
    assert compiled.returncode == 0, compiled.stderr
