"""Other programs' Google Benchmark JSON, and other programs reading ours."""

import gzip
import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.foreign import analyse_foreign
from launchbench.errors import LaunchbenchError
from launchbench.read.json_file import read_json
from launchbench.read.results import read_run
from launchbench.show.foreign_plots import foreign_figures
from support import (
    ROOT,
    assert_refused,
    execute,
    foreign,
    launchbench,
    repetitions,
    saved,
    svg_text,
)

GOOGLES_COMPARE = Path("/usr/share/benchmark/compare.py")


def findings_of(content):
    return analyse_foreign(read_run(content if isinstance(content, Path) else saved(content)))


def medians(content):
    return {case.name: case.median_ns for case in findings_of(content).cases}


def test_units_may_differ_or_be_missing():
    content = foreign(repetitions("a", [2], time_unit="ms"), repetitions("b", [1, 3, 8]))
    assert medians(content) == {"a": 2e6, "b": 3}


def test_a_suffix_stays_only_where_it_tells_two_benchmarks_apart():
    names = ["a/8/manual_time", "a/8/real_time/threads:2", "b", "b/real_time"]
    content = foreign(*(repetitions(name, [1]) for name in names))
    assert list(medians(content)) == ["a/8", "a/8/threads:2", "b", "b/real_time"]


def test_namesakes_are_not_repetitions():
    rows = [
        repetitions("a/8", [time], repetition_index=index)
        for times in ([1, 3], [90, 92])
        for index, time in enumerate(times)
    ]
    assert medians(foreign(*rows)) == {"a/8": 2, "a #2/8": 91}


def test_long_names_keep_the_place_where_they_differ():
    sizes = ["<64>", "<128>", "<129>"]
    rows = [repetitions(f"{'a' * 70}{size}{'b' * 70}", [1]) for size in sizes]
    ((_, figure),) = foreign_figures(findings_of(foreign(*rows)), "x")
    for size, label in zip(sizes, figure.axes[0].get_yticklabels(), strict=True):
        assert size in label.get_text()


def test_old_aggregates_are_known_by_their_names_but_a_lookalike_is_not():
    names = {"a_mean": 5, "a_median": 4, "a_stddev": 1, "a_fast": 2, "running_mean": 9}
    content = foreign(*(repetitions(name, [time]) for name, time in names.items()))
    assert medians(content) == {"a": 4, "a_fast": 2, "running_mean": 9}


def test_a_file_of_aggregates_gives_medians_and_no_ratio_as_a_time():
    fields = {"run_name": "a", "run_type": "aggregate"}
    rows = [
        repetitions(f"a_{kind}", [time], aggregate_name=kind, **fields)
        for kind, time in {"mean": 5, "median": 4, "stddev": 0, "cv": 0.01, "max": 9}.items()
    ]
    assert medians(foreign(*rows)) == {"a": 4}


def test_errors_and_skips_have_no_time():
    content = foreign(
        repetitions("a", [5]),
        repetitions("a", [0], error_occurred=True, error_message="out of memory"),
        repetitions("b", [0], skipped=True, skip_message="no GPU"),
        repetitions("c", [0]),
    )
    assert [(case.status, case.reason, case.median_ns) for case in findings_of(content).cases] == [
        ("error", "out of memory", None),
        ("skipped", "no GPU", None),
        ("error", "its time is zero or not finite", None),
    ]


@pytest.mark.parametrize("word", ["nan", "-nan", "inf", "-inf", "NaN", "Infinity", "-Infinity"])
def test_what_is_not_finite_is_left_out_and_noted(word):
    text = json.dumps(foreign(repetitions("a", [4, "?"], flops="?"))).replace('"?"', word)
    findings = findings_of(text.encode())
    assert (findings.cases[0].median_ns, findings.cases[0].repetitions) == (4, 1)
    assert findings.notes == ["Repetitions left out for a time that is zero or not finite: 1."]


@given(st.lists(st.sampled_from(["nan", "-inf", '"', "\\", ": ", ",", " "])).map("".join))
def test_those_words_are_untouched_inside_text(text):
    content = f"{{{json.dumps(text)}: [-nan, {json.dumps(text)}, inf]}}"
    assert read_json(saved(content.encode())) == {text: [None, text, None]}


ROW = repetitions("a_mean", [1], time_unit="ns", run_type="aggregate", run_name="a")[0]
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just([{}])


@given(
    st.sampled_from([*ROW, "aggregate_name", "repetitions", "repetition_index", "skipped"]), VALUES
)
def test_any_value_in_a_row_is_refused_or_gives_no_impossible_time(key, value):
    try:
        (time,) = medians(foreign([ROW | {key: value}])).values()
    except LaunchbenchError:
        return
    assert time is None or 0 < time < float("inf")


def test_the_argument_with_most_values_runs_along_the_axis():
    rows = [repetitions(f"a/k:{k}/n:{n}", [k * n]) for k in (16, 2) for n in (4096, 1, 64)]
    failure = repetitions("a/k:2/n:8", [0], error_occurred=True, error_message="too few")
    figures = dict(foreign_figures(findings_of(foreign(*rows, failure)), "x"))
    (axes,) = figures["x-sweeps-1"].axes
    assert (axes.get_xlabel(), axes.get_xscale()) == ("n", "log")
    assert [text.get_text() for text in axes.get_legend().texts] == ["k:2", "k:16"]
    assert axes.containers[1][0].get_xydata().tolist() == [[1, 16], [64, 1024], [4096, 65536]]
    assert [text.get_text() for text in figures["x-times-1"].axes[0].texts] == ["error: too few"]


def test_names_stay_text():
    name = r"_$\bad{x$ <b>[red]"
    rows = [repetitions(f"{name}/{name}:{k}/{n}", [n]) for k in (1, 2) for n in (1, 64, 4096)]
    process = launchbench("plot", saved(foreign(*rows, repetitions(name + "\x1b", [1]))))
    assert (process.stdout.count(name), "\x1b" in process.stdout) == (13, False), process.stderr
    assert svg_text("made-up-sweeps-1.svg").count(name) == 3
    assert "mathdefault" not in svg_text("made-up-sweeps-1.svg")
    assert name in svg_text("made-up-times-1.svg")


def test_too_many_figures_are_refused():
    crowded = foreign(*(repetitions(f"a{i}", [1]) for i in range(2401)))
    assert_refused(launchbench("plot", saved(crowded), "--json"), "limit of 60 figures")


@pytest.mark.parametrize(
    ("file", "count", "name", "median_ns"),
    [
        ("manual_time", 313, "THRUST_SEGMENTED_REDUCTION/num_segments:32/segment_size:16", 30238.6),
        ("old_aggregates", 26, "NUMA_Memcpy_GPUToHost/8/0/0", 19069.6),
        ("mixed_units_a", 14, "BM_NotBadTimeUnit", 4e8),
        ("mixed_units_b", 14, "BM_DifferentTimeUnit", 1),
    ],
)
def test_real_files_are_plotted(test_data, file, count, name, median_ns):
    process = launchbench("plot", test_data / "benchmarks" / f"{file}.json", "-o", ".", "--json")
    findings = json.loads(process.stdout)
    cases = {case["name"]: case["median_ns"] for case in findings["cases"]}
    assert (len(cases), cases[name]) == (count, pytest.approx(median_ns, rel=1e-5))
    assert Path(findings["plots"][0]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(not GOOGLES_COMPARE.exists(), reason="needs Debian's libbenchmark-tools")
def test_google_benchmarks_own_comparison_reads_the_reference_run():
    run = saved(gzip.decompress((ROOT / "results" / "h100" / "results.json.gz").read_bytes()))
    paths = "enqueue/driver/", "enqueue/kernel_get/"
    process = execute([sys.executable, GOOGLES_COMPARE, "--no-color", "filters", run, *paths])
    assert process.returncode == 0, process.stderr
    assert "U Test, Repetitions: 16 vs 16" in process.stdout
    assert execute([sys.executable, GOOGLES_COMPARE, "benchmarks", run, run]).returncode == 0
