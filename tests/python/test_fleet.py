"""A report on many runs: which files count, and which runs stand out."""

import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.analyse.fleet.digest import Digest, Time
from launchbench.analyse.fleet.groups import groups_of
from launchbench.errors import LaunchbenchError
from launchbench.read import collection
from launchbench.read.runs import find_runs
from made_up_fleets import CHEVRON, GRAPH, reported, save_job, save_run
from support import ROOT, document, failed, rows, saved


def digests(times, spread=0.01):
    return [
        Digest(
            Path(str(number)),
            {},
            {CHEVRON: Time(time * (1 - spread), time, time * (1 + spread))},
            [],
            [],
            frozenset(),
        )
        for number, time in enumerate(times)
    ]


def standing_out(runs):
    (group,) = groups_of(runs)
    return [int(outlier.run.file.name) for outlier in group.outliers]


def files_of(found):
    return [file for group in found["groups"] for file in group["results"]]


def test_the_rank_that_was_slowed_on_the_h100_is_named():
    found = reported(ROOT / "results/h100/ranks")
    assert [outlier["rank"] for outlier in found["outliers"]] == ["2"]
    assert "Slow: rank 2" in found["findings"][0]


def test_an_outlier_is_named_with_what_differs():
    save_job([4000, 4050, 3950, None], clock_source="tsc")
    own = {"rank": "3", "ranks": "4", "host_name": "node3", "clock_source": "hpet"}
    save_run("job/rank-3/results.json", 6037, **own)
    found = reported("job")
    (outlier,) = found["outliers"]
    assert outlier["host_name"] == "node3"
    assert outlier["differences"] == ["clock_source is hpet, where most have tsc"]
    (case,) = outlier["cases"]
    assert (case["case"], case["ratio"]) == (CHEVRON, pytest.approx(1.5, rel=0.001))
    assert reported("job", "--threshold", "60")["outliers"] == []


def test_another_kind_of_machine_is_compared_and_is_no_outlier():
    save_job([4000] * 3)
    found = reported("job", save_run("other.json", 8000, gpu_name="other GPU"))
    assert [len(group["results"]) for group in found["groups"]] == [3, 1]
    assert found["outliers"] == []
    assert f"other GPU takes 1.00x in {GRAPH}, 2.00x in {CHEVRON}" in found["findings"][1]


def test_a_reference_is_kept_apart_from_like_machines():
    shutil.copy(ROOT / "results/h100/ranks/rank-0/results.json.gz", "mine.json.gz")
    mine, recorded = reported("mine.json.gz", "--reference", "H100")["groups"]
    assert recorded["machine"] == f"the recorded {mine['machine']}"


def test_the_recorded_gpus_are_compared_as_the_docs_say():
    found = reported("--reference", "h100", "--reference", "h200")
    assert [len(group["results"]) for group in found["groups"]] == [1, 1]
    comparison = next(finding for finding in found["findings"] if finding.startswith("Against"))
    assert comparison == (
        "Against the recorded NVIDIA H100 80GB HBM3 with Intel(R) Xeon(R) Processor, the recorded "
        "NVIDIA H200 with Intel(R) Xeon(R) Processor takes 1.29x in enqueue/chevron/count, 0.82x "
        "in device/chevron/count, 0.81x in throughput/graph/count, 1.11x in "
        "round_trip/chevron/count."
    )
    docs = (ROOT / "docs" / "results.md").read_text("utf-8").partition("## H200")[2]
    ratios = re.findall(r"([\d.]+x) in (?:enqueue|device)/chevron", comparison)
    assert [ratio in docs for ratio in ratios] == [True, True]


@pytest.mark.parametrize(
    ("times", "spread", "expected"),
    [
        ([4000, 4000, 6000], 0.01, [2]),
        ([4000, 4000, 2000], 0.01, [2]),
        ([4000, 9000], 0.01, []),
        ([4000, 4000, 4500], 0.01, []),
        ([20, 20, 60], 0.01, []),
        ([4000, 4000, 6000], 0.4, []),
        ([2500, 3200, 4000, 5000, 6300], 0.01, []),
    ],
    ids=["slow", "fast", "two", "near", "tiny", "noisy", "scattered"],
)
def test_what_stands_out(times, spread, expected):
    assert standing_out(digests(times, spread)) == expected


@given(st.lists(st.floats(3900, 4100), min_size=3, max_size=40), st.data())
def test_a_slow_run_is_found_wherever_it_stands(times, data):
    assert standing_out(digests(times)) == []
    place = data.draw(st.integers(0, len(times)))
    assert standing_out(digests([*times[:place], 6000, *times[place:]])) == [place]


def test_missing_and_damaged_files_are_listed_and_the_rest_count():
    save_job([4000] * 17 + [8000, None, 4000])
    cut = Path("job/rank-19/results.json")
    cut.write_bytes(cut.read_bytes()[:100])
    saved(b"", "job/empty.json")
    saved(b"\0\5\26\7", "job/._twin.json")
    found = reported("job", "absent.json")
    assert len(files_of(found)) == 18
    assert [outlier["rank"] for outlier in found["outliers"]] == ["17"]
    causes = "absent.json", "job/empty.json", str(cut), "2 of 20 ranks in job: 18, 19"
    for cause, problem in zip(causes, found["left_out"], strict=True):
        assert cause in problem


def test_a_jobs_only_survivor_tells_of_the_others_unless_it_is_named_alone():
    save_job([None, 4000])
    assert reported("job")["left_out"] == ["no results from 1 of 2 ranks: 0"]
    assert reported("job/rank-1")["left_out"] == []


def test_an_earlier_jobs_file_does_not_stand_in_for_a_dead_rank():
    save_job([4000] * 4, job="old", date="2026-01-01T10:00:00+00:00")
    save_job([4000, 4000, None], job="new", date="2026-01-01T11:00:00+00:00")
    found = reported("job")
    assert files_of(found) == ["job/rank-0/results.json", "job/rank-1/results.json"]
    *stale, missing = found["left_out"]
    assert ["earlier job" in problem for problem in stale] == [True, True]
    assert missing == "no results from 1 of 3 ranks in job: 2"


def test_damage_outside_the_judged_cases_does_not_end_the_report():
    for name, time in ("a", None), ("b", 5), ("c", 5):
        saved(document(rows(CHEVRON, [5]), rows("device/graph/axpy", [time])), f"all/{name}.json")
    found = reported("all")
    assert files_of(found) == ["all/b.json", "all/c.json"]
    assert "a.json: benchmark row 2" in found["left_out"][0]


def test_a_run_that_failed_is_the_first_finding():
    save_job([4000] * 3)
    broken = saved(document(failed(CHEVRON, "ECC"), failed(GRAPH, "ECC"), host_name="sick"))
    failure, others, *_ = reported("job", broken)["findings"]
    assert failure == f"Failed: host sick ({broken}), in 2 cases, from {CHEVRON}: ECC."
    assert "None of the 3 timed runs" in others


def test_a_run_that_is_both_slow_and_fast_is_called_slow():
    save_job([4000] * 3)
    mixed = saved(document(rows(CHEVRON, [6000]), rows(GRAPH, [100])))
    assert reported("job", mixed)["findings"][0].startswith("Slow: ")


def test_compare_takes_every_rank_of_a_folder_of_jobs_once():
    save_job([4000, 4100], "side/1")
    shutil.copy("side/1/rank-1/results.json", "side/1")
    assert [file.parent.name for file in find_runs([Path("side")])] == ["rank-0", "rank-1"]


def test_a_file_counts_once_by_whatever_name():
    save_job([4000, 4100])
    shutil.copy("job/rank-1/results.json", "job")
    Path("job/loop").symlink_to(".")
    found = reported("job", "job/rank-0", "./job/rank-1/results.json")
    assert files_of(found) == ["job/rank-0/results.json", "job/rank-1/results.json"]


def test_a_pipe_is_not_waited_for():
    save_run("runs/a.json")
    os.mkfifo("runs/b.json")
    (problem,) = reported("runs")["left_out"]
    assert "b.json" in problem


def test_the_limits_are_named(monkeypatch):
    save_run("deep/" * 9 + "run.json")
    assert "limit of 8 folders" in collection.collect([Path("deep")]).problems[0]
    save_job([4000] * 3)
    monkeypatch.setattr(collection, "MAX_FILES", 2)
    with pytest.raises(LaunchbenchError, match="limit of 2"):
        collection.collect([Path("job")])
