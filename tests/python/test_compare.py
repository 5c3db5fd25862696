import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from launchbench.analyse.comparison import compare, read_side
from launchbench.read.runs import find_runs
from launchbench.show.comparison_plot import comparison_figures
from support import (
    ROOT,
    assert_refused,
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

DRIVER, MODULE = "enqueue/driver/count", "enqueue/module/count"
DRIFT = [1.0, 1.3, 0.9, 1.1, 1.25, 0.95, 1.0, 1.05]


def run(times, *more_rows, **context):
    """Every case drifts alike from round to round, unless the GPU sets its pace."""
    return document(
        *(
            rows(name, [time * (1 if "graph" in name else drift) for drift in DRIFT])
            for name, time in times.items()
        ),
        *more_rows,
        **context,
    )


BASE = run({DRIVER: 100, MODULE: 102})
SLOWED = run({DRIVER: 100, MODULE: 112.2})


def compared(old, new, *, strict=False, wanted=""):
    sides = read_side([saved(old, "old.json")]), read_side([saved(new, "new.json")])
    return compare(*sides, threshold=0.05, wanted=lambda name: wanted in name, strict=strict)


def verdicts(comparison):
    return {case.name: case.verdict for case in comparison.cases}


def command(old, new, *options):
    return launchbench("compare", saved(old, "old.json"), saved(new, "new.json"), *options)


def test_a_slower_host_shifts_the_floor_and_fails_nothing():
    found = compared(BASE, run({DRIVER: 200, MODULE: 204}))
    assert (verdicts(found), found.failing) == ({MODULE: "same"}, [])
    (floor,) = found.floors
    assert (floor.name, floor.verdict, floor.change.median) == (DRIVER, "slower", pytest.approx(2))


@pytest.mark.parametrize(("old_ns", "expected"), [(1, "same"), (3, "slower")])
def test_a_change_that_the_clock_cannot_resolve_is_none(old_ns, expected):
    name = "enqueue/graph/count"
    old, new = (run({DRIVER: 100, name: ns}) for ns in (old_ns, 1.9 * old_ns))
    assert verdicts(compared(old, new))[name] == expected


def test_steps_with_no_chevrons_take_the_raw_calls_as_their_floor():
    floor, own = (f"steps/{path}/mine/length:4/changed:0" for path in ("driver", "callable"))
    assert (
        verdicts(compared(run({floor: 100, own: 110}), run({floor: 200, own: 220})))[own] == "same"
    )


def test_a_change_of_method_is_pointed_out():
    process = command(BASE, run({DRIVER: 100, MODULE: 102}, woven=True), "--no-plot")
    assert "woven was False, and is True" in process.stdout


def test_a_faster_host_does_not_hide_a_regression():
    (case,) = compared(BASE, run({DRIVER: 80, MODULE: 89.76})).failing
    assert (case.basis, case.change.median) == ("floor", pytest.approx(1.1))
    assert case.new_ns < case.old_ns


@pytest.mark.parametrize(
    ("floor", "graph", "expected"),
    [(50, 25, "inconclusive"), (200, 25, "inconclusive"), (100, 40, "slower")],
)
def test_a_case_far_from_its_floor_must_change_both_ways(floor, graph, expected):
    def throughput(floor, graph):
        return run({"throughput/driver/count": floor, "throughput/graph/count": graph})

    (case,) = compared(throughput(100, 25), throughput(floor, graph)).cases
    assert (case.basis, case.verdict) == ("both", expected)


def test_gpu_times_are_judged_as_they_are_and_steps_against_chevrons():
    names = "device/driver/count", "device/module/count", "steps/chevron/k", "steps/replay/k"
    found = compared(run(dict.fromkeys(names, 100)), run(dict.fromkeys(names, 200)))
    assert verdicts(found) == {names[0]: "slower", names[1]: "slower", names[3]: "same"}


@pytest.mark.parametrize(
    "name",
    ["cold/module/count/image:ptx/loading:lazy", "graph_life/graph/count/topology:fan/nodes:10"],
)
def test_a_study_with_one_path_is_held_against_the_runs_floor(name):
    old = run({DRIVER: 100, name: 110})
    # Both its time and its ratio must show the change, so it has to clear the rounds' drift.
    for floor, time, fails in (150, 165, False), (66, 110, False), (100, 165, True):
        assert bool(compared(old, run({DRIVER: floor, name: time})).failing) == fails

    def steady(floor, time):
        return document(rows(DRIVER, [floor] * 8), rows(name, [time] * 8))

    for floor, time, fails in (115, 126.5, False), (80, 110, False), (100, 126.5, True):
        assert bool(compared(steady(100, 110), steady(floor, time)).failing) == fails


def test_a_missing_floor_is_said():
    found = compared(BASE, run({MODULE: 204}))
    assert verdicts(found) == {MODULE: "slower", DRIVER: "vanished"}
    assert any("no floor" in note for note in found.notes)


@pytest.mark.parametrize(
    ("module_rows", "expected", "fails", "fails_strictly"),
    [
        (failed(MODULE, "lost one"), "failed", True, True),
        (skipped(MODULE, "cannot"), "vanished", False, True),
        ([], "vanished", False, True),
        (rows(MODULE, [60, 200]), "inconclusive", False, False),
        (rows(MODULE, [90, 200]), "inconclusive", False, True),
    ],
)
def test_what_fails(module_rows, expected, fails, fails_strictly):
    new = run({DRIVER: 100}, module_rows)
    assert verdicts(compared(BASE, new)) == {MODULE: expected}
    assert bool(compared(BASE, new).failing) == fails
    assert bool(compared(BASE, new, strict=True).failing) == fails_strictly


def test_a_new_or_mended_case_fails_nothing():
    found = compared(run({DRIVER: 100}, failed(MODULE, "lost one")), BASE, strict=True)
    assert (verdicts(found), found.failing) == ({MODULE: "added"}, [])


def test_an_error_on_both_sides_is_said_and_is_no_regression():
    broken = run({DRIVER: 100}, failed(MODULE, "lost one"))
    process = command(broken, broken, "--no-plot")
    assert process.returncode == 0
    assert f"broken: {MODULE}: an error on both sides: lost one" in process.stdout


def test_no_run_is_left_out_unsaid():
    def against_base(*runs):
        new = read_side([saved(each, f"{number}.json") for number, each in enumerate(runs)])
        return compare(read_side([saved(BASE)]), new, threshold=0.05, wanted=bool, strict=False)

    floorless = against_base(BASE, run({MODULE: 408}))
    assert floorless.cases[0].change.median == pytest.approx(2)
    assert any("no floor" in note for note in floorless.notes)
    note = f"Cases with a time in only some new runs: 1, such as {MODULE}."
    assert note in against_base(BASE, run({DRIVER: 100})).notes


def test_following_a_slower_host_in_part_is_no_regression_even_strictly():
    graph = "enqueue/graph/count"
    found = compared(run({DRIVER: 100, graph: 10}), run({DRIVER: 125, graph: 11}), strict=True)
    assert (found.cases[0].change.median, found.failing) == (1, [])


def test_what_fails_only_strictly_is_named():
    process = command(BASE, run({DRIVER: 100}, rows(MODULE, [90, 200])), "--strict", "--no-plot")
    assert f"fails under --strict: {MODULE}" in process.stdout


def test_a_suffix_that_matters_on_one_side_stays_on_both():
    old = foreign(repetitions("a/manual_time", [1]), repetitions("a/real_time", [10]))
    new = foreign(repetitions("a/real_time", [30]))
    assert verdicts(compared(old, new)) == {"a/real_time": "slower", "a/manual_time": "vanished"}
    assert verdicts(compared(foreign(repetitions("a", [10])), new)) == {"a": "slower"}


def test_equal_times_from_a_coarse_clock_give_no_interval():
    (case,) = compared(*(foreign(repetitions("a", [time] * 3)) for time in (10, 11))).cases
    assert (case.verdict, case.change.interval) == ("inconclusive", None)


def test_a_dash_excludes():
    old, new = (foreign(repetitions("a", [time]), repetitions("b", [1])) for time in (1, 9))
    statuses = [command(old, new, f"--filter=-{name}", "--no-plot").returncode for name in "ab"]
    assert statuses == [0, 1]


def test_a_vast_change_is_an_arrow_and_leaves_the_scale_readable():
    found = compared(*(foreign(repetitions("a", [time])) for time in (1, 1e9)))
    ((_, figure),) = comparison_figures(found)
    assert figure.axes[0].get_xlim()[1] < 10
    assert figure.axes[0].lines[-1].get_marker() == ">"


def test_a_filter_keeps_the_floor():
    found = compared(BASE, SLOWED, wanted="module")
    assert [(case.name, case.basis) for case in found.failing] == [(MODULE, "floor")]
    assert [floor.name for floor in found.floors] == [DRIVER]


def test_other_machines_and_doubtful_runs_are_noted():
    new = run({DRIVER: 100, MODULE: 102}, gpu_name="other", profiler="Nsight Systems")
    assert compared(BASE, new).notes[:2] == [
        "The machines differ: gpu_name was made-up GPU, and is other.",
        "New: Measured under Nsight Systems, which slows launches.",
    ]
    assert not any("differ" in note for note in compared(BASE, BASE).notes)


def test_a_whole_number_is_the_same_however_it_is_written():
    four, same, eight = (run({MODULE: 100}, num_cpus=count) for count in (4, 4.0, 8.0))
    assert not any("differ" in note for note in compared(four, same).notes)
    assert "The machines differ: num_cpus was 4, and is 8." in compared(four, eight).notes


def test_a_side_is_files_run_folders_or_a_folder_of_either():
    names = "runs/a/results.json", "runs/b.json", "runs/._b.json", "runs/a/extra.json"
    a, b, *_ = (saved(BASE, name) for name in names)
    assert find_runs([Path("runs/a")]) == [a]
    assert find_runs([Path("runs"), Path("runs/a"), b]) == [a, b]


def test_a_regression_gives_status_1_a_table_and_a_plot():
    process = command(BASE, SLOWED, "-o", "out")
    assert process.returncode == 1, process.stderr
    assert re.search(rf"{MODULE} .* \+10\.0% .* slower", process.stdout)
    for words in (MODULE, "slower (+10.0%)", "Fails at a threshold of 5%", "made-up GPU"):
        assert words in svg_text("out/compare.svg")
    assert command(BASE, SLOWED, "--threshold=15", "--no-plot").returncode == 0
    assert not Path("runs").exists()


def test_several_runs_a_side_show_their_scatter():
    for number, time in enumerate([90, 102, 115]):
        saved(run({DRIVER: 100, MODULE: time}), f"old/{number}/results.json")
    new = [saved(SLOWED, f"{number}.json") for number in range(3)]
    process = launchbench("compare", "old", new[0], "--new", new[1], "--new", new[2], "--json")
    found = json.loads(process.stdout)
    assert (process.returncode, len(found["old"]), len(found["new"])) == (0, 3, 3)
    assert found["cases"][0]["verdict"] == "inconclusive"
    assert Path(found["plots"][0]).exists()


def test_names_stay_text_in_markdown():
    name = r"`a``|b\|<img src=x> [c](d) *e* @f"
    old = foreign(repetitions(name, [1]), num_cpus=1)
    new = foreign(repetitions(name, [0], error_occurred=True, error_message=f"\n# {name}"))
    tokens = MarkdownIt().enable("table").parse(command(old, new, "--markdown", "--no-plot").stdout)
    inline = [child for token in tokens for child in token.children or []]
    spans = [child.content for child in inline if child.type == "code_inline"]
    assert spans[:2] == [name, rf"failed: {name}: \n# {name}"]
    assert sum(token.type == "td_open" for token in tokens) == 7


@pytest.mark.parametrize(
    ("old", "options", "cause"),
    [
        (run({MODULE: 1}, profiler="Nsight Systems"), [], "cannot be a baseline"),
        (foreign(repetitions("BM_sort", [1])), [], "no case in common"),
        (b"{", [], "old.json is cut off"),
        (BASE, ["--filter=nothing"], "no case matches"),
        (BASE, ["--filter=driver"], "no case to judge"),
        (BASE, ["--filter=("], "no regular expression"),
        (BASE, ["--threshold=nan"], "must be above 0"),
        (BASE, ["--json", "--markdown"], "exclude each other"),
        (BASE, ["--old=absent.json"], "No such file"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(old, options, cause):
    assert_refused(command(old, BASE, *options), cause)


def test_an_empty_folder_is_refused():
    assert_refused(launchbench("compare", ".", "."), "holds no JSON file")


def test_the_reference_run_does_not_regress_against_itself():
    side = read_side([ROOT / "results" / "h100" / "results.json.gz"])
    found = compare(side, side, threshold=0.05, wanted=bool, strict=True)
    assert (found.failing, verdicts(found)["enqueue/kernel_get/count"]) == ([], "same")


def test_real_files_with_mixed_units(test_data):
    files = (test_data / "benchmarks" / f"mixed_units_{side}.json" for side in "ab")
    process = launchbench("compare", *files, "--json")
    found = json.loads(process.stdout)
    assert (process.returncode, found["failing"]) == (1, ["BM_100xSlower", "BM_2xSlower"])
    changes = {case["name"]: case["change"]["median"] for case in found["cases"]}
    assert changes["BM_DifferentTimeUnit"] == pytest.approx(1e-9)
