"""--brief: one screen that leads with the answer, hides no failure, and fits whatever it shows."""

import contextlib
import io
import json
import os
import re
import shlex
from itertools import islice
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.text import Text

from launchbench.analyse.findings import analyse
from launchbench.cli import app
from launchbench.commands.shared import show_run
from launchbench.read.results import read_results, read_run
from launchbench.show.brief.excerpt import KNOWN_PATHS, MEASURES
from launchbench.show.brief.many import print_all_gpus
from launchbench.show.plots import figures
from support import (
    ONE_CASE,
    ROOT,
    document,
    failed,
    foreign,
    launchbench,
    repetitions,
    rows,
    saved,
    skipped,
    svg_text,
)

H100 = ROOT / "results" / "h100"
RUN = "run", "--brief", "--filter", ONE_CASE, "--rounds", "2", "-o", "out"
TEXT = st.builds(
    lambda piece, times: piece * times,
    st.text("aW '界\n\x1b[$é\u0301🚀", min_size=1, max_size=4),
    st.sampled_from([1, 9, 22, 150]),
)


def assert_fits(text):
    lines = text.splitlines()
    assert len(lines) <= 30, text
    assert max(map(cell_len, lines)) <= 100, text


def printed(show, columns=None, encoding="utf-8"):
    """`columns` makes it a terminal."""
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(columns)} if columns else {}
    out = io.TextIOWrapper(io.BytesIO(), encoding, "backslashreplace", write_through=True)
    with mock.patch.dict(os.environ, terminal, clear=True), contextlib.redirect_stdout(out):
        show()
    text = Text.from_ansi(out.buffer.getvalue().decode(encoding)).plain
    assert_fits(text)
    return text


def screen(content, file="run.json", columns=None, encoding="utf-8", folder=None, **options):
    run = read_run(content if isinstance(content, Path) else saved(content))

    def show():
        show_run(run, Path(file), folder, as_json=False, brief=True, **options)

    with mock.patch("launchbench.commands.shared._write_plots", return_value=[Path(file)]):
        return printed(show, columns, encoding)


def plotted(*arguments):
    return printed(lambda: app(["plot", *map(str, arguments)], standalone_mode=False))


def prose(text):
    return " ".join(text.split())


def two_paths(graph_times, suite="throughput"):
    chevron = rows(f"{suite}/chevron/count", [4000] * len(graph_times))
    return document(chevron, rows(f"{suite}/graph/count", graph_times))


def test_the_recorded_run_fits_and_leads_with_the_gain(monkeypatch):
    # The other figures take long, and have tests of their own.
    monkeypatch.setattr(
        "launchbench.show.plots.figures",
        lambda *given, **flags: islice(figures(*given, **flags), 1),
    )
    text = plotted("--recorded", "--brief", H100 / "results.json.gz")
    assert text.startswith(
        "In sustained time per kernel, a CUDA graph is 3.63x as fast as chevrons (3.54 to 3.79).\n"
    )
    for words in (
        "klaunch::replay is 3.64x as fast",
        "not measured on this machine. Machine: NVIDIA H100",
        "kernel<<<...>>> chevron 3,729 2,006 3,500 9,541 cuLaunchKernel driver 3,547",
        "CUDA graph graph 17.2 969 964 7,112",
        "holds 128 kernels (1 for latency)",
        "launchbench plot --recorded",
        "Plots: runs/recorded-h100/brief.png",
    ):
        assert words in prose(text)
    drawn = svg_text("runs/recorded-h100/brief.svg")
    for words in *MEASURES.values(), *list(KNOWN_PATHS.values())[1:], "7,112", "Recorded":
        assert words in drawn


@st.composite
def runs(draw):
    suites = draw(st.sets(st.sampled_from([*MEASURES, "steps", "tail"]), min_size=1))
    paths = draw(st.just(KNOWN_PATHS) | st.sets(st.sampled_from([*KNOWN_PATHS]) | TEXT, min_size=1))
    kernel = draw(st.sampled_from(["count", "count/length:32/changed:100"]) | TEXT)
    reason, rounds = draw(TEXT), draw(st.sampled_from([1, 8]))
    outcomes = st.sampled_from([1, 4000, 9e9, 9e14, failed, skipped])
    cases = [
        outcome(name, reason)
        if callable(outcome := draw(outcomes))
        else rows(name, [outcome] * rounds)
        for name in sorted(f"{suite}/{path}/{kernel}" for suite in suites for path in paths)
    ]
    notes = {kernel: [draw(TEXT)] * draw(st.sampled_from([0, 2, 40]))}
    return document(*cases, gpu_name=draw(TEXT), burst_kernels=draw(TEXT), kernel_notes=notes)


@given(
    runs(),
    TEXT,
    st.sampled_from([None, 20, 60, 80, 250]),
    st.sampled_from(["utf-8", "ascii"]),
    st.booleans(),
)
def test_any_run_fits_and_hides_nothing(content, file, columns, encoding, recorded):
    text = prose(screen(content, file, columns, encoding, Path(file), recorded=recorded))
    failures = sum("error_occurred" in row for row in content["benchmarks"])
    assert (f"Failed: {failures} of" in text) == (failures > 0)
    assert ("not measured on this machine" in text) == recorded
    assert "Full output:" in text
    if len(*content["context"]["kernel_notes"].values()) == 40:
        assert re.search(r"And \d\d more warnings", text)


@given(TEXT, TEXT, st.sampled_from([None, 60]))
def test_another_programs_file_fits(name, reason, columns):
    timed = [repetitions(f"{name}/{size}", [size + 1]) for size in range(40)]
    errors = repetitions("bad", [0], error_occurred=True, error_message=reason)
    text = prose(screen(foreign(*timed, errors), columns=columns))
    for words in "41 benchmarks", "6 ns and 34 others", "Failed: 1 of 41 cases. First, bad:":
        assert words in text


def test_warnings_that_do_not_fit_are_counted():
    content = two_paths([1000])
    content["context"]["kernel_notes"] = {"count": [f"doubt {number}" for number in range(50)]}
    text = screen(content)
    assert f"And {50 - text.count('count: doubt')} more warnings" in text


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ([1000] * 8, "4.00x as fast as chevrons (4.00 to 4.00)"),
        ([8000] * 8, "100.0% slower than chevrons"),
        ([1000, 8000] * 4, "not clearly the same as chevrons"),
        ([1000] * 2, "0.25x the time of chevrons, from too few rounds to be sure"),
    ],
)
def test_the_gain_follows_the_verdict(times, words):
    text = screen(two_paths(times, "device"))
    assert prose(text).startswith(f"In GPU time per kernel, a CUDA graph is {words}")


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("own_kernels/cub", ["your callable callable 33,749", "holds 32 kernels", "12 pieces"]),
        ("own_kernels/triton", ["as raw driver calls", "Skipped chevron, kernel_get: the kernel"]),
        ("ranks/rank-2", ["slowed by 50.0% on purpose"]),
        ("advise", ["Over 77 loops", "whole_loop/chevron/spin"]),
    ],
)
def test_other_kinds_of_run_show_what_they_have(folder, expected):
    text = prose(screen(H100 / folder / "results.json.gz"))
    assert [words for words in expected if words not in text] == []


def test_a_run_with_none_of_the_known_paths_shows_its_own():
    text = screen(document(rows("enqueue/pdl/count", [3000]), failed("enqueue/cluster/count", "x")))
    assert "pdl 3,000 cluster failed" in prose(text)


@pytest.mark.parametrize("columns", [60, 80])
def test_a_narrow_terminal_wraps_nothing(columns):
    lines = screen(H100 / "own_kernels/triton/results.json.gz", columns=columns).splitlines()
    assert max(map(len, lines)) <= columns
    assert "cuLaunchKernel 3,343 2,059 3,321 9,249" in map(prose, lines)


@pytest.mark.parametrize("file", ["it's $HOME/a b.json", "-x.json", "long/" * 18 + "run.json"])
def test_the_file_and_the_command_can_be_copied(file):
    text = screen(two_paths([1000]), file, folder=Path("p"), recorded=True, margin=0.05)
    results, _, command = text.partition("Plots:")[0].partition("Full output:")
    assert results.partition("Results:")[2].strip() == file
    *start, option, folder, named = shlex.split(command.replace("\\\n", ""))
    assert start == ["launchbench", "plot", "--recorded", "--margin=5"]
    assert (Path(named), named[0] != "-", option, folder) == (Path(file), True, "-o", "p")


def test_the_brief_figure_comes_first_and_only_when_asked():
    findings = analyse(read_results(saved(two_paths([1000]))))
    drawn = dict(figures(findings, brief=True))
    assert list(drawn) == ["brief", *dict(figures(findings))]
    assert [bar.get_width() for bar in drawn["brief"].axes[0].patches] == [4000, 1000]


def test_json_differs_only_by_the_brief_figure(capsys):
    def findings(*flags):
        app(["plot", str(saved(two_paths([1000]))), "--json", *flags], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    whole = findings()
    assert findings("--brief") == whole | {"plots": ["brief.png", "brief.svg", *whole["plots"]]}


def test_one_gpu_stands_for_all_but_not_for_their_failures():
    good = analyse(read_results(saved(two_paths([1000]))))
    bad = analyse(read_results(saved(document(failed(ONE_CASE, "lost one"), profiler="nsys"))))
    by_gpu = {0: None, 1: good} | dict.fromkeys(range(2, 64), bad)
    text = printed(lambda: print_all_gpus(by_gpu, Path("out"), [Path("out/gpu-1/brief.png")]))
    for words in "GPU 0: Failed: no results", "GPU 2: Failed: 1 of", "more warnings", "GPU 1 of 64":
        assert words in text


@pytest.mark.parametrize(
    ("flags", "variables", "expected"),
    [
        (["--plot"], {}, ["cuLaunchKernel", "plot out/results.json", "Plots: out/brief.png"]),
        (["-d", "all"], {}, ["GPU 0 of 2 GPUs", "Full output: launchbench report out"]),
        (
            [],
            {"PMI_SIZE": "2", "PMI_RANK": "0", "MPI_LOCALRANKID": "0"},
            ["Rank 0: out/rank-0/results.json", "When all are done: launchbench report out"],
        ),
    ],
    ids=["one", "all", "rank"],
)
def test_run_prints_one_screen(flags, variables, expected):
    process = launchbench(*RUN, *flags, **variables)
    assert process.returncode == 0, process.stderr
    assert_fits(process.stdout + process.stderr)
    assert [process.stdout.count(words) for words in expected] == [1] * len(expected)


def test_run_counts_failed_cases_and_does_not_list_them():
    process = launchbench(*RUN, "--filter", "/(dropping|repeating)/(count|empty)$")
    assert (process.returncode, process.stderr) == (1, "")
    assert "Failed: 16 of 16 cases" in process.stdout
    assert_fits(process.stdout)


def test_a_crash_keeps_the_failures_that_were_held_back():
    said = "launchbench: enqueue/driver/count: illegal address"
    program = saved(f"#!/bin/sh\necho {said} >&2\nkill -SEGV $$\n".encode(), "crashes")
    program.chmod(0o755)
    process = launchbench("run", "--brief", "--program", program)
    assert (process.returncode, process.stderr.splitlines()[0]) == (1, said)


def test_the_programs_messages_are_wrapped():
    process = launchbench("run", "--brief", stand_in=None, CUDA_VISIBLE_DEVICES="")
    assert (process.returncode, "no usable GPU" in process.stderr) == (3, True)
    assert_fits(process.stderr)
