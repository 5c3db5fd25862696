"""What is said and drawn about the studies."""

import contextlib
import io
import json
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from launchbench.analyse.findings import analyse
from launchbench.read.results import Results, read_results
from launchbench.show.answers import answers
from launchbench.show.plots import figures
from launchbench.show.studies import STUDY_FIGURES
from launchbench.show.table import print_tables
from support import ROOT, document, launchbench, saved, skipped, study_rows, svg_text

REFERENCE = ROOT / "results" / "h100" / "results.json.gz"
STAMPS = {"starts_ns": 6000, "ends_ns": 6200, "clock_error_ns": 700, "plain_ns": 8000}


def findings_of(*row_lists):
    return analyse(read_results(saved(document(*row_lists))))


def durations(path, overhead):
    lengths = 0, 5000, 10_000, 40_000
    return [r for ns in lengths for r in study_rows(f"duration/{path}/spin/ns:{ns}", ns + overhead)]


def test_duration_finds_where_launches_stop_mattering():
    # 2000 ns above a fused kernel of 20,000 is 10%.
    findings = findings_of(
        durations("chevron", 2100), durations("slow", 9000), durations("fused", 100)
    )
    assert answers(findings) == {
        "duration": ["Launches add under 10% to one fused kernel from about 19.9 us with chevron."]
    }


def test_cold_names_each_figures_own_way_of_loading():
    def start(image, loading, load_ns):
        steps = {"context_ns": 1, "first_launch_ns": 1, "load_ns": load_ns, "lookup_ns": 10}
        return study_rows(f"cold/module/count/image:{image}/loading:{loading}", 900, **steps)

    found = answers(findings_of(start("cubin", "eager", 500), start("ptx", "lazy", 700)))
    assert found["cold"][1:] == [
        "With eager loading, the module and its kernel take 510 ns for cubin.",
        "With lazy loading, the module and its kernel take 710 ns for ptx.",
    ]


def test_anatomy_draws_each_moment_where_it_was_measured():
    findings = findings_of(study_rows("anatomy/chevron/stamp/sync:stream", 10_000, **STAMPS))
    ((name, figure),) = figures(findings)
    spans = {(bar.get_x(), bar.get_x() + bar.get_width()) for bar in figure.axes[0].patches}
    assert (name, spans) == ("anatomy", {(0, 5000), (0, 6000), (6000, 6200), (6200, 10_000)})
    sentences = " ".join(answers(findings)["anatomy"])
    assert "uncertain by up to 700 ns" in sentences
    assert "1.25x [1.25, 1.25] slower" in sentences


def test_every_whole_loop_has_a_row_and_varied_ones_have_their_own_page():
    pages = STUDY_FIGURES["whole_loop"](analyse(read_results(REFERENCE)))
    plain, varied = ([row.get_text() for row in page.axes[0].get_yticklabels()] for page in pages)
    assert (len(plain), len(varied)) == (46, 31)
    assert [row for row in plain + varied if "branches" in row or "shapes" in row] == varied


def test_a_ratio_is_shown_with_its_interval_verdict_and_margin():
    file = saved(
        document(study_rows("enqueue/chevron/count", 100), study_rows("enqueue/m/count", 97))
    )
    for margin, verdict in ("1", "faster"), ("5", "same"):
        process = launchbench("plot", file, "--margin", margin)
        for text in process.stdout, svg_text("overview.svg"):
            assert f"0.970x [0.970, 0.970] {verdict}" in text
            assert f"margin of {margin}%" in " ".join(text.split())


def test_skips_are_named_on_a_studys_plot_and_a_study_of_skips_gets_bars():
    content = document(
        study_rows("arguments/$a{/payload/bytes:0", 100),
        skipped("arguments/$a{/payload/bytes:8192", "too old"),
        skipped("cold/module/count/image:ptx/loading:lazy", "no JIT"),
    )
    process = launchbench("plot", saved(content))
    assert (process.returncode, process.stderr) == (0, "")
    assert "bytes:8192: too old" in " ".join(svg_text("arguments.svg").split())
    assert "skipped: no JIT" in svg_text("cold.svg")


def test_a_file_of_aggregates_keeps_the_figures():
    (row,) = study_rows("tail/graph/count/stall_ms:50", 9, rounds=1, depth_launches=1021)
    file = saved(document([row | {"run_type": "aggregate", "aggregate_name": "median"}]))
    found = json.loads(launchbench("plot", file, "--json").stdout)
    assert found["answers"] == {"tail": ["The host blocks once 1,021 launches are queued."]}
    assert Path("tail.png").exists()


@pytest.fixture(scope="module")
def reference():
    return read_results(REFERENCE)


def test_the_reference_run_answers_every_study(reference):
    assert answers(analyse(reference)).keys() == STUDY_FIGURES.keys()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suite", STUDY_FIGURES)
@settings(max_examples=4)
@given(random=st.randoms(use_true_random=False), count=st.integers(1, 8))
def test_any_few_of_a_studys_cases_can_be_shown(reference, suite, random, count):
    cases = [c for c in reference.cases if c.name.suite == suite and c.status == "measured"]
    findings = analyse(Results(reference.context, random.sample(cases, count)))
    with contextlib.redirect_stdout(io.StringIO()) as table:
        print_tables(findings)
    assert f"{suite}, kernel" in table.getvalue()
    drawn = dict(figures(findings))
    assert suite in drawn
    for figure in drawn.values():
        figure.draw_without_rendering()


def test_a_bars_interval_and_verdict_stay_inside_its_panel():
    findings = analyse(read_results(REFERENCE))
    for _, figure in islice(figures(findings), 2):
        figure.draw_without_rendering()
        assert all(axes.texts for axes in figure.axes)
        assert [
            label.get_text()
            for axes in figure.axes
            for label in axes.texts
            if label.get_window_extent().x1 > axes.get_window_extent().x1
        ] == []
