"""Finds the result files behind the paths that a user names."""

from pathlib import Path

from launchbench.errors import LaunchbenchError

RESULTS_FILE = "results.json"
RANK_PREFIX, GPU_PREFIX = "rank-", "gpu-"
MAX_RUNS = 100
_RANKS_FILES = f"{RANK_PREFIX}*/{RESULTS_FILE}"


def find_runs(places: list[Path]) -> list[Path]:
    """Each place is a file, a run's folder, or a folder of either. A file counts once."""
    files = {file.resolve(): file for place in places for file in _runs_in(place)}
    if len(files) > MAX_RUNS:
        raise LaunchbenchError(f"{len(files)} runs are more than the limit of {MAX_RUNS} a side")
    return list(files.values())


def stands_for_a_rank(file: Path) -> bool:
    """A job's folder holds a copy of one rank's results."""
    if file.name != RESULTS_FILE or not any(file.parent.glob(_RANKS_FILES)):
        return False
    # Read once, since a rank that finishes replaces it.
    copy = file.read_bytes()
    ranks = file.parent.glob(_RANKS_FILES)
    return any(each.stat().st_size == len(copy) and each.read_bytes() == copy for each in ranks)


def is_a_lone_run(file: Path) -> bool:
    return file.is_file() and not stands_for_a_rank(file)


def visible_entries(folder: Path) -> list[Path]:
    # Copying a folder from macOS leaves a hidden "._" twin of each file.
    return [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith(".")]


def is_a_seat(folder: Path) -> bool:
    """Whether it is named as one rank's or one GPU's."""
    return folder.name.startswith((RANK_PREFIX, GPU_PREFIX))


def _of_job(folder: Path) -> list[Path]:
    own = folder / RESULTS_FILE
    if is_a_lone_run(own):
        return [own]
    return sorted(file for file in folder.glob(f"*/{RESULTS_FILE}") if is_a_seat(file.parent))


def _runs_in(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    if (place / RESULTS_FILE).exists() and not stands_for_a_rank(place / RESULTS_FILE):
        return [place / RESULTS_FILE]
    visible = [entry for entry in visible_entries(place) if entry.name != RESULTS_FILE]
    files = [file for entry in visible for file in (_of_job(entry) if entry.is_dir() else [entry])]
    runs = [file for file in files if file.suffix.lower() == ".json" and file.is_file()]
    if not runs:
        raise LaunchbenchError(f"{place} holds no JSON file, and no folder with a {RESULTS_FILE}")
    return runs
