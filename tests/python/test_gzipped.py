"""A gzipped JSON file counts as the plain one does, wherever one is read or looked for."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launchbench.commands.plot import plot
from launchbench.errors import LaunchbenchError
from launchbench.read import calibration, json_file
from launchbench.read.collection import collect
from launchbench.read.json_file import read_json
from launchbench.read.runs import find_runs
from launchbench.show.plot_files import CREATOR
from made_up_fleets import gzipped, save_job, save_run
from support import ONE_CASE, assert_refused, foreign, launchbench, repetitions, saved

RUN = "run", "--filter", ONE_CASE, "--rounds", "2", "-o", "out"
RANK_1 = {"PMI_SIZE": "2", "PMI_RANK": "1", "MPI_LOCALRANKID": "1"}
PACKED = gzip.compress(json.dumps(list(range(1000))).encode(), mtime=0)
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


def outcome(content):
    try:
        return read_json(saved(content))
    except LaunchbenchError as refusal:
        return refusal.args


def found_in(*places):
    """What `compare` and `report` agree on."""
    files = find_runs(list(map(Path, places)))
    assert collect(list(map(Path, places))).files == files
    return list(map(str, files))


def names_in(folder):
    return sorted(entry.name for entry in Path(folder).iterdir())


@given(DOCUMENTS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(0, 9), st.data())
def test_gzipped_reads_the_same_as_plain(document, encoding, level, data):
    whole = json.dumps(document).encode(encoding)
    cut = data.draw(st.integers(0, len(whole)))
    for content in whole, whole[:cut]:
        assert outcome(gzip.compress(content, level)) == outcome(content)
    assert outcome(gzip.compress(whole[:cut]) + gzip.compress(whole[cut:])) == outcome(whole)


def test_a_pipe_may_be_gzipped():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(PACKED)
        assert read_json(Path(f"/dev/fd/{reading}")) == list(range(1000))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PACKED[:2], "is cut off: its gzip data ends early"),
        (PACKED[:-1], "is cut off: its gzip data ends early"),
        (PACKED[:-8] + bytes(8), "is a damaged gzip file: CRC check failed"),
        (PACKED[:10] + b"\xff" * 20, "is a damaged gzip file: .* invalid block type"),
    ],
    ids=["header", "end", "checksum", "data"],
)
def test_a_bad_gzip_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(LaunchbenchError, match=rf"^bad\.json\.gz {cause}"):
        read_json(saved(content, "bad.json.gz"))


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(json_file, "MAX_BYTES", 2**20)
    assert outcome(gzip.compress(b"7".ljust(2**20))) == 7
    # A reader that went on to the end would find it cut off.
    with pytest.raises(LaunchbenchError, match="limit of 1 MiB"):
        read_json(saved(gzip.compress(b" " * 2**21)[:-8]))


@pytest.mark.parametrize(("keep", "ending"), [(False, ".json.gz"), (True, ".json")])
def test_each_run_in_a_folder_counts_once(keep, ending):
    stems = "runs/a", "runs/b/results", "runs/c/gpu-0/results"
    for stem in stems:
        gzipped(save_run(f"{stem}.json"), keep=keep)
    saved(b"", "runs/notes.txt.gz")
    assert found_in("runs") == [stem + ending for stem in stems]
    assert found_in("runs/a.json") == [f"runs/a{ending}"]
    assert found_in("runs/b") == [f"runs/b/results{ending}"]
    assert found_in(*Path("runs").glob("a.*")) == [f"runs/a{ending}"]


@pytest.mark.parametrize("pattern", ["results.json", "*/results.json", "**/results.json"])
@pytest.mark.parametrize("keep", [False, True])
def test_the_copy_of_a_ranks_file_is_no_further_run(pattern, keep):
    save_job([4000, 4100])
    shutil.copy("job/rank-1/results.json", "job")
    for file in list(Path("job").glob(pattern)):
        gzipped(file, keep=keep)
    assert [Path(file).parent.name for file in found_in("job")] == ["rank-0", "rank-1"]


def test_a_damaged_rank_does_not_hide_the_others():
    save_job([None, 4100])
    saved(PACKED[:50], "job/rank-0/results.json.gz")
    shutil.copy("job/rank-1/results.json", "job")
    assert found_in("job") == ["job/rank-0/results.json.gz", "job/rank-1/results.json"]


def test_a_folders_calibration_may_be_gzipped():
    gzipped(shutil.copy(calibration.REFERENCE, "."))
    assert calibration.read_calibration(Path()) == calibration.read_calibration(None)


def test_plots_are_named_without_either_ending():
    plot(gzipped(saved(foreign(repetitions("sort", [5])), "sorts.json")))
    assert names_in(".") == ["sorts-times-1.png", "sorts-times-1.svg", "sorts.json.gz"]


def test_a_gzipped_run_owns_the_plots_beside_it(monkeypatch):
    shown = []
    monkeypatch.setattr("launchbench.commands.plot.show_run", lambda *a, **_: shown.append(a[1]))
    saved(CREATOR.encode(), "overview.svg")
    own = gzipped(save_run("results.json"))
    with pytest.raises(LaunchbenchError, match=r"are those of results\.json\.gz"):
        plot(save_run("other.json"))
    plot(Path())
    save_run("results.json")
    plot(own)
    assert shown == [own, own]


@pytest.mark.parametrize(
    ("variables", "left"), [({}, ["results.json"]), (RANK_1, ["rank-1", "results.json"])]
)
def test_run_replaces_a_gzipped_run_only_when_asked(variables, left):
    gzipped(save_run("out/results.json"))
    saved(CREATOR.encode(), "out/overview.svg")
    assert_refused(launchbench(*RUN, **variables), "--overwrite")
    assert names_in("out") == ["overview.svg", "results.json.gz"]
    assert launchbench(*RUN, "--overwrite", **variables).returncode == 0
    assert names_in("out") == left


def test_advise_does_not_measure_beside_a_gzipped_run():
    gzipped(save_run("out/results.json"))
    assert_refused(launchbench("advise", "--check", "-o", "out"), "holds an earlier run")
