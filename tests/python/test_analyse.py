import pytest

from launchbench.analyse.findings import analyse
from launchbench.read.results import read_results
from support import document, failed, rows, saved, skipped


def findings_of(*row_lists, **context):
    return analyse(read_results(saved(document(*row_lists, **context))))


def test_median_and_quartiles():
    (case,) = findings_of(rows("enqueue/graph/count", [50, 10, 1000, 20, 30])).cases.values()
    assert (case.median_ns, case.quartiles_ns, case.rounds) == (30, (20, 50), 5)
    assert case.ratio_to_chevron is None


def test_one_round_has_no_spread():
    (case,) = findings_of(rows("enqueue/graph/count", [50])).cases.values()
    assert case.quartiles_ns is None


def test_ratios_pair_by_round_so_that_drift_cancels():
    # The medians alone would give 330 / 200.
    cases = findings_of(
        rows("enqueue/chevron/count", [100, 200, 300]),
        rows("enqueue/module/count", [110, 900, 330])[::-1],
        rows("enqueue/driver/count", [55, 55, 165]),
        rows("enqueue/chevron/spin", [1, 1, 1]),
    ).cases
    module = cases["enqueue", "module", "count"]
    assert module.ratio_to_chevron.median == pytest.approx(1.1)
    assert module.ratio_to_driver.median == pytest.approx(2)


@pytest.mark.parametrize(("rounds", "interval"), [(7, None), (8, (1, 8)), (24, (6, 19))])
def test_a_ratios_interval_is_the_sign_tests(rounds, interval):
    cases = findings_of(
        rows("enqueue/chevron/count", [1] * rounds),
        rows("enqueue/module/count", range(1, rounds + 1)),
    ).cases
    assert cases["enqueue", "module", "count"].ratio_to_chevron.interval == interval


def test_skips_and_errors_have_no_figures_and_are_no_baseline():
    chevron, graph, module = findings_of(
        rows("device/chevron/count", [5]),
        failed("device/chevron/count", "lost one"),
        skipped("device/graph/count", "cannot"),
        rows("device/module/count", [5]),
    ).cases.values()
    assert (chevron.status, chevron.median_ns) == ("error", None)
    assert (graph.status, graph.reason, graph.median_ns) == ("skipped", "cannot", None)
    assert module.ratio_to_chevron is None


@pytest.mark.parametrize(
    ("context", "note"),
    [
        ({"profiler": "Nsight Systems"}, "under Nsight Systems"),
        ({"gpu_throttled_by": ["heat", "its power cap"]}, "throttled by heat and its power cap"),
        ({"gpu_other_processes": 1}, "Another process was on the GPU"),
        ({"host_busy_share": 0.6}, "60% of its cores"),
        ({"core_lost_share": 0.5}, "lost its core for 50%"),
        ({"slowed_path": "module", "slowed_percent": 10}, "module was slowed by 10%"),
        ({"build_type": "Debug"}, "Debug build"),
        ({"cuda_environment": {"CUDA_LAUNCH_BLOCKING": "1"}}, "every launch wait"),
        ({"run_end": "interrupted", "rounds_finished": 3, "rounds_planned": 30}, "3 of 30 rounds"),
    ],
)
def test_doubtful_conditions_are_noted(context, note):
    assert findings_of(rows("enqueue/graph/count", [1])).notes == []
    (only,) = findings_of(rows("enqueue/graph/count", [1]), **context).notes
    assert note in only


@pytest.mark.parametrize(
    ("times", "margin", "verdict"),
    [
        ([102] * 7 + [101.1], 0.01, "slower"),
        ([102] * 7 + [100.9], 0.01, "inconclusive"),
        ([102] * 8, 0.05, "same"),
        ([99.1, 100.9] * 4, 0.01, "same"),
        ([98] * 8, 0.01, "faster"),
        ([200] * 7, 0.01, "inconclusive"),
    ],
)
def test_a_verdict_needs_the_whole_interval(times, margin, verdict):
    file = saved(document(rows("enqueue/chevron/k", [100] * 8), rows("enqueue/module/k", times)))
    module = analyse(read_results(file), margin=margin).cases["enqueue", "module", "k"]
    assert module.ratio_to_chevron.verdict == verdict


def test_calm_or_unknown_conditions_get_no_note():
    keys = "gpu_throttled_by", "gpu_other_processes", "host_busy_share", "core_lost_share"
    for values in ([[], 0, 0.1, 0.001], [None] * 4, ["text"] * 4):
        context = dict(zip(keys, values, strict=True))
        assert findings_of(rows("enqueue/graph/count", [1]), **context).notes == []
