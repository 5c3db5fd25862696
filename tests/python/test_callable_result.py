"""What `bench` returns: its figures, sentences, screen and file."""

import gzip
import json
import re
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from launchbench.analyse.summary import PairedRatio
from launchbench.callables.result import Result, Time
from launchbench.errors import LaunchbenchError
from launchbench.show.callables.table import format_reach
from made_up_callables import (
    ONE_KERNEL,
    WAITS,
    every_kind,
    idle,
    raising,
    run_of,
    subject,
    waiting,
)
from support import document, execute, rows, saved

UNCAPTURED = {"graph": "it cannot be captured", "raw": "it cannot be captured"}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
NAMES = st.text(min_size=1, max_size=120).filter(lambda n: n.isprintable() and "/" not in n)


def cost_of(made_up, name="f", **settings):
    return Result(run_of({name: made_up}, **settings))[name]


def test_each_measure_comes_from_its_row():
    cost = cost_of(subject(10_000, 2000, sustained=10_500, graph=1100, raw=3700, kernels=2.5))
    times = cost.host, cost.gpu, cost.sustained, cost.latency, cost.graph, cost.raw_host
    assert [time.median_ns for time in times] == [10_000, 2000, 10_500, 16_000, 1100, 3700]
    assert (cost.framework, cost.kernels, cost.missing) == (Time(6300, (6300, 6300)), 2.5, {})


def test_the_frameworks_share_is_paired_so_that_drift_cancels():
    drift = [3000 + 500 * number for number in range(16)]
    host = rows("enqueue/python/f", [time + 700 for time in drift])
    cost = Result(document(host, rows("enqueue/driver/f", drift)))["f"]
    assert cost.host == Time(7450, (4700, 10_200))
    assert cost.framework == Time(700, (700, 700))


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ({"kernels": 2}, 10_000 - 2 * 3600),
        ({"kernels": None}, None),
        ({"copies": 1}, None),
        ({"fills": None}, None),
        ({"graphs": 0.5}, None),
        ({"blocks": "waits"}, None),
    ],
)
def test_the_built_in_kernel_stands_in_only_for_plain_launches(call, expected):
    cost = cost_of(subject(**UNCAPTURED, **call))
    assert (cost.framework and cost.framework.median_ns) == expected
    assert ("framework" in cost.missing) == (expected is None)


def test_a_full_queue_is_not_charged_to_the_framework():
    assert "GPU time" in cost_of(subject(blocks="queue")).missing["framework"]


def test_a_callable_named_count_does_not_own_the_floor():
    cost = cost_of(subject(kernels=2), "count")
    assert (cost.raw_host, cost.framework.median_ns) == (None, 2800)


@pytest.mark.parametrize(
    ("made_up", "limited_by", "sentence"),
    [
        (
            subject(),
            "host",
            "The host limits it: a call holds the host for 10.0 us and the GPU for 2.00 us; Python "
            "and the framework take 6.40 us (64% of host time); in a graph of 128 calls it "
            "takes 1.00 us, 10.0x as fast.",
        ),
        (
            subject(**UNCAPTURED),
            "host",
            "The host limits it: a call holds the host for 10.0 us and the GPU for 2.00 us; Python "
            "and the framework take about 6.40 us (64% of host time).",
        ),
        (
            subject(raw=10_100, graph=11_000),
            "host",
            "The host limits it: a call holds the host for 10.0 us and the GPU for 2.00 us.",
        ),
        (
            subject(gpu=1e9, graph=0.99e9),
            "gpu",
            "The GPU limits it: a call holds the host for 10.0 us and the GPU for 1.00 s.",
        ),
        (
            subject(gpu=10_500, graph=7000),
            "even",
            "Host and GPU are about even: a call holds the host for 10.0 us and the GPU for "
            "10.5 us; in a graph of 128 calls it takes 7.00 us, 1.5x as fast.",
        ),
        (
            subject(gpu=20_000, sustained=50_000, **UNCAPTURED),
            "gpu",
            "The GPU limits it: a call holds the host for 10.0 us and the GPU for 20.0 us; a long "
            "run takes 50.0 us a call, which neither explains.",
        ),
        (
            waiting(),
            "waits",
            "It waits for the GPU inside the call: a call holds the host for 15.0 us, which may "
            "include GPU time.",
        ),
        (
            subject(8e6, "it overfills the queue", graph=2e6, blocks="queue"),
            "queue",
            "One call overfills the launch queue: a call holds the host for 8.00 ms, which may "
            "include GPU time; a long run takes 8.00 ms a call; in a graph of 128 calls it takes "
            "2.00 ms, 4.0x as fast.",
        ),
        (idle(), "nothing", "It launches nothing on the GPU: a call holds the host for 80.0 ns."),
        (raising("it raised OSError: a\n  b."), "failed", "It failed: it raised OSError: a b."),
        (
            subject(gpu="its stream is unknown", streams=None, **UNCAPTURED),
            "unknown",
            "Its GPU time is unknown, and so is what limits it: a call holds the host for 10.0 us; "
            "a long run takes 10.0 us a call.",
        ),
        (
            subject() | {"python": ("the run ended",) * 4},
            "unknown",
            "Its host time is unknown, and so is what limits it.",
        ),
    ],
)
def test_one_sentence_says_what_limits_it(made_up, limited_by, sentence):
    cost = cost_of(made_up)
    assert (cost.limited_by, cost.limit) == (limited_by, sentence)


@pytest.mark.parametrize("settings", [{"noise": 1.5}, {"rounds": 3}])
def test_noise_or_few_rounds_claim_neither_a_limit_nor_a_gain(settings):
    cost = cost_of(subject(gpu=8500, graph=8500), **settings)
    assert cost.limit.startswith("These rounds cannot tell whether the host or the GPU limits it")
    assert "graph" not in cost.limit


def test_few_rounds_give_no_interval_but_show_a_wide_lead():
    result = Result(run_of({"f": subject(), "g": subject()}, rounds=3))
    assert (result["f"].host, result["f"].limited_by) == (Time(10_000, None), "host")
    assert "+-" not in str(result)
    assert "1.00x inconclusive" in str(result)


def test_a_file_of_aggregates_has_times_but_nothing_paired():
    made_up = run_of({"f": subject(), "g": subject()}, rounds=1)
    for row in made_up["benchmarks"]:
        row |= {"run_type": "aggregate", "aggregate_name": "median"}
    result = Result(made_up)
    assert (result["f"].limited_by, result["f"].framework) == ("host", None)
    with pytest.raises(LaunchbenchError, match="no round in common"):
        result.ratio("f", "g")


def test_it_is_a_read_only_mapping():
    result = Result(run_of({"b": subject(), "a": waiting()}))
    assert (list(result), len(result), "c" in result) == (["b", "a"], 2, False)
    result["a"].missing.clear()
    assert result["a"].missing["gpu"] == WAITS
    with pytest.raises(KeyError, match="no callable 'c'; there is 'b', 'a'"):
        result["c"]
    with pytest.raises(FrozenInstanceError):
        result["a"].host = None


@pytest.mark.parametrize("made_up", [{}, document(rows("enqueue/driver/count", [1]))])
def test_a_document_with_no_callable_is_refused(made_up):
    with pytest.raises(LaunchbenchError, match="the result"):
        Result(made_up)


def test_a_ratio_has_a_verdict_or_a_reason():
    result = Result(run_of({"f": subject(), "g": subject(10_500), "item": waiting()}))
    assert (result.ratio("g", "f").median, result.ratio("g", "f").verdict) == (1.05, "slower")
    assert result.ratio("g", to="f", measure="gpu").verdict == "same"
    with pytest.raises(LaunchbenchError, match="'item' has no figure for gpu: it waits"):
        result.ratio("f", "item", "gpu")
    with pytest.raises(LaunchbenchError, match="one of host, gpu, "):
        result.ratio("f", "g", "framework")
    with pytest.raises(KeyError, match="no callable 'h'"):
        result.ratio("f", "h")


def in_parts(rounds=16, **time_in_part):
    """Each function gives a callable's host time in the nth part of the run."""
    made_up = run_of({name: subject() for name in time_in_part}, rounds=rounds)
    for row in made_up["benchmarks"]:
        suite, path, name, _ = row["run_name"].split("/")
        if (suite, path) == ("enqueue", "python") and time_in_part[name]:
            times = [time_in_part[name](4 * row["round"] + part) for part in range(4)]
            row["real_time"] = sum(times) / 4
            row |= {f"part_{part}_ns": time for part, time in enumerate(times, start=1)}
    return Result(made_up)


def stalling(every, to_ns):
    return lambda part: 10_000 if part % every else to_ns


def test_a_disturbance_in_a_few_parts_does_not_hide_a_small_difference():
    """With four of 16 rounds 5% up, the rounds alone cannot tell."""
    result = in_parts(f=stalling(16, 12_000), twin=lambda _: 10_000, g=lambda _: 10_400)
    assert result.ratio("g", "f") == PairedRatio(1.04, (1.04, 1.04), "slower")
    assert result.ratio("twin", "f").verdict == "same"


@pytest.mark.parametrize("every", [4, 5, 6, 7])
@pytest.mark.parametrize("between_ns", [9500, 10_000, 10_400])
def test_a_stall_that_most_rounds_have_counts_in_a_ratio_though_most_parts_lack_it(
    every, between_ns
):
    result = in_parts(
        f=lambda _: 10_000, logs=lambda part: between_ns + 20_000 * (part % every == 0)
    )
    ratio = result.ratio("logs", "f")
    assert result["logs"].host.median_ns == between_ns + 5000
    assert ratio.median == pytest.approx(between_ns / 10_000 + 0.5)
    assert ratio.verdict in ("slower", "inconclusive")


def test_a_verdict_of_the_rounds_stands_against_noisy_parts():
    result = in_parts(f=lambda _: 10_000, g=lambda part: (8000, 14_000)[part % 2])
    assert result.ratio("g", "f") == PairedRatio(1.1, (1.1, 1.1), "slower")


def test_parts_that_settle_nothing_leave_the_rounds_figure():
    result = in_parts(f=stalling(16, 50_000), g=lambda part: (9000, 11_000)[part % 2])
    assert result.ratio("g", "f") == PairedRatio(1, (0.5, 1), "inconclusive")


def test_parts_do_not_make_up_for_too_few_rounds():
    result = in_parts(rounds=7, f=lambda _: 10_000, g=lambda _: 20_000)
    assert result.ratio("g", "f") == PairedRatio(2, None, "inconclusive")


def test_a_callable_in_whole_bursts_is_paired_by_round():
    result = in_parts(f=stalling(16, 50_000), whole=None)
    assert result.ratio("whole", "f") == PairedRatio(1, (0.5, 1), "inconclusive")


def test_a_part_with_no_time_is_left_out():
    result = in_parts(f=stalling(16, 0), g=lambda _: 10_000)
    assert result.ratio("g", "f").interval == (1, 1)


@pytest.mark.parametrize(
    ("interval", "shown"),
    [((100, 100), "+-1%"), ((97.9, 101), "+-3%"), ((99, 107), "+-7%"), ((90, 300), "noisy")],
)
def test_an_interval_is_never_shown_narrower_than_it_is(interval, shown):
    assert format_reach(Time(100, interval)) == shown


def test_the_screen_leads_with_the_table_and_explains_its_gaps(monkeypatch):
    subjects = {"wrong": raising(), "f": subject(), "item": waiting(), "g": subject(copies=2)}
    result = Result(run_of(subjects, kernel_notes={"f": ["A note."]}))
    screen = str(result)
    assert [re.split(r"  +", line) for line in screen.splitlines()[:6:5]] == [
        ["callable", "host", "GPU", "sustained", "latency", "as a graph", "kernels"],
        ["(raw launch)", "3.60 us +-1%", "2.00 us +-1%", "3.70 us +-1%", "9.30 us +-1%", "1"],
    ]
    parts = [
        "f: The host limits it",
        "No GPU time or time as a graph for item: it waits",
        "A call of g makes 2 copies.",
        "Host time against f,",
        "item  1.50x [1.50, 1.50] slower",
        "Medians per call",
        "made-up GPU; Python 3.12.3, torch 2.11.0+cu130",
        "f: A note.",
    ]
    assert sorted(parts, key=screen.index) == parts
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert repr(result) == screen


@given(st.dictionaries(NAMES, st.floats(10, 1e11), min_size=1, max_size=3), st.floats(0, 3))
def test_the_screen_fits_and_the_html_keeps_any_name_as_text(times, noise):
    subjects = {name: subject(time, time, kernels=123_456) for name, time in times.items()}
    result = Result(run_of(subjects, noise=noise, rounds=8))
    assert max(map(cell_len, str(result).splitlines())) <= 100
    assert all("".join(name.split()) in "".join(str(result).split()) for name in times)
    cells = ElementTree.fromstring(result._repr_html_()).iterfind("table/tr/td[1]")
    assert [cell.text for cell in cells] == [*times, "(raw launch)"]


def test_markup_and_control_characters_stay_text():
    odd = "<script>&[red]{{ 7 }}\x1b[31m"
    subjects = {"<b>": subject(graph=odd), "$x$": subject(), "g": raising(odd)}
    result = Result(run_of(subjects, gpu_name=odd, kernel_notes={"g": [odd]}))
    html = result._repr_html_()
    assert "<script" not in html
    for text in str(result), "".join(ElementTree.fromstring(html).itertext()):
        assert text.count(r"<script>&[red]{{ 7 }}\x1b[31m") == 4


@given(
    JSON
    | st.fixed_dictionaries({"f": JSON | st.fixed_dictionaries(dict.fromkeys(ONE_KERNEL, JSON))}),
    JSON,
)
def test_a_damaged_context_leaves_the_times(calls, other):
    keys = "python_packages", "python_version", "kernel_bursts", "kernel_notes"
    made_up = run_of({"f": subject(**UNCAPTURED)}, python_calls=calls, **dict.fromkeys(keys, other))
    result = Result(made_up)
    assert "10.0 us +-1%" in str(result)
    assert "10.0 us +-1%" in result._repr_html_()
    assert result["f"].kernels is None or 0 <= result["f"].kernels <= 1e9
    result.require_no_regression(result)


def test_it_is_saved_plain_or_gzipped():
    result = Result(every_kind())
    result.save("new/run.json")
    result.save(Path("new/run.json.gz"))
    assert json.loads(Path("new/run.json").read_bytes()) == every_kind()
    assert json.loads(gzip.decompress(Path("new/run.json.gz").read_bytes())) == every_kind()
    assert len(list(Path("new").iterdir())) == 2


def test_an_earlier_file_is_replaced_only_on_request():
    result, file = Result(every_kind()), saved(b"earlier")
    with pytest.raises(LaunchbenchError, match="pass overwrite=True"):
        result.save(file)
    assert file.read_bytes() == b"earlier"
    result.save(file, overwrite=True)
    result.save(saved(b"", "empty.json"))
    assert file.read_bytes() == Path("empty.json").read_bytes() != b""


@pytest.mark.parametrize("path", [".", "", "a\0", 3, None, "made-up.json/below.json", "n" * 300])
def test_a_bad_path_is_refused_and_leaves_nothing(path):
    file = saved(b"earlier")
    with pytest.raises(LaunchbenchError, match=r"cannot write|path must be"):
        Result(every_kind()).save(path, overwrite=True)
    assert list(Path().iterdir()) == [file]


def test_printing_imports_nothing_slow():
    code = (
        "import json, sys; from launchbench.callables.result import Result;"
        f"str(Result(json.load(open('{saved(every_kind())}'))));"
        "print({'matplotlib', 'typer', 'jinja2', 'scipy.stats'} & sys.modules.keys())"
    )
    assert execute([sys.executable, "-c", code]).stdout == "set()\n"
