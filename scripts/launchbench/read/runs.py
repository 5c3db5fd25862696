"""Finds the result files behind the paths that a user names."""

from pathlib import Path

from launchbench.errors import LaunchbenchError
from launchbench.read.gzipped import read_unpacked
from launchbench.read.json_file import MAX_BYTES
from launchbench.read.json_names import as_stored, glob_json, is_json, plain_name, without_twins

RESULTS_FILE = "results.json"
RANK_PREFIX, GPU_PREFIX = "rank-", "gpu-"
MAX_RUNS = 100
_RANKS_FILES = f"{RANK_PREFIX}*/{RESULTS_FILE}"
_CONTEXT_BYTES = 4096


def results_in(folder: Path) -> Path:
    return as_stored(folder / RESULTS_FILE)


def find_runs(places: list[Path]) -> list[Path]:
    """Each place is a file, a run's folder, or a folder of either. A file counts once."""
    files = {file.resolve(): file for place in places for file in _runs_in(place)}
    runs = [files[file] for file in without_twins(files)]
    if len(runs) > MAX_RUNS:
        raise LaunchbenchError(f"{len(runs)} runs are more than the limit of {MAX_RUNS} a side")
    return runs


def stands_for_a_rank(file: Path) -> bool:
    """A job's folder holds a copy of one rank's results."""
    if plain_name(file).name != RESULTS_FILE or not (ranks := glob_json(file.parent, _RANKS_FILES)):
        return False
    # Read once, since a rank that finishes replaces it.
    copy = _content(file, MAX_BYTES)
    return copy is not None and any(_holds(each, copy) for each in ranks)


def _holds(file: Path, content: bytes) -> bool:
    """A job can have thousands of ranks, so most are ruled out by their size or their context."""
    if file == plain_name(file) and file.stat().st_size != len(content):
        return False
    sizes = _CONTEXT_BYTES, len(content) + 1
    return all(_content(file, size) == content[:size] for size in sizes)


def _content(file: Path, most_bytes: int) -> bytes | None:
    """A damaged file is reported by whoever reads its results."""
    try:
        return read_unpacked(file, most_bytes)
    except LaunchbenchError:
        return None


def is_a_lone_run(file: Path) -> bool:
    return file.is_file() and not stands_for_a_rank(file)


def visible_entries(folder: Path) -> list[Path]:
    # Copying a folder from macOS leaves a hidden "._" twin of each file.
    return [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(".")]


def is_a_seat(folder: Path) -> bool:
    """Whether it is named as one rank's or one GPU's."""
    return folder.name.startswith((RANK_PREFIX, GPU_PREFIX))


def _of_job(folder: Path) -> list[Path]:
    own = results_in(folder)
    if is_a_lone_run(own):
        return [own]
    return [file for file in glob_json(folder, f"*/{RESULTS_FILE}") if is_a_seat(file.parent)]


def _runs_in(place: Path) -> list[Path]:
    if not place.is_dir():
        return [as_stored(place)]
    if (own := results_in(place)).exists() and not stands_for_a_rank(own):
        return [own]
    visible = [entry for entry in visible_entries(place) if plain_name(entry).name != RESULTS_FILE]
    files = [file for entry in visible for file in (_of_job(entry) if entry.is_dir() else [entry])]
    runs = [file for file in files if is_json(file) and file.is_file()]
    if not runs:
        raise LaunchbenchError(f"{place} holds no JSON file, and no folder with a {RESULTS_FILE}")
    return runs
