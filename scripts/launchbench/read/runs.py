"""Finds the result files behind the paths that a user names."""

import filecmp
from pathlib import Path

from launchbench.errors import LaunchbenchError

RESULTS_FILE = "results.json"
RANK_PREFIX = "rank-"
MAX_RUNS = 100


def find_runs(places: list[Path]) -> list[Path]:
    """Each place is a file, a run's folder, or a folder of either. A file counts once."""
    files = {file.resolve(): file for place in places for file in _runs_in(place)}
    if len(files) > MAX_RUNS:
        raise LaunchbenchError(f"{len(files)} runs are more than the limit of {MAX_RUNS} a side")
    return list(files.values())


def stands_for_a_rank(file: Path) -> bool:
    """A job's folder links to one rank's results, and copying can turn that link into a file."""
    ranks = file.parent.glob(f"{RANK_PREFIX}*/{RESULTS_FILE}")
    return file.name == RESULTS_FILE and any(filecmp.cmp(file, each) for each in ranks)


def _runs_in(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    if (place / RESULTS_FILE).exists() and not stands_for_a_rank(place / RESULTS_FILE):
        return [place / RESULTS_FILE]
    # Copying a folder from macOS leaves a hidden "._" twin of each file.
    visible = [entry for entry in sorted(place.iterdir()) if not entry.name.startswith(".")]
    visible = [entry for entry in visible if entry.name != RESULTS_FILE]
    files = [entry / RESULTS_FILE if entry.is_dir() else entry for entry in visible]
    runs = [file for file in files if file.suffix.lower() == ".json" and file.is_file()]
    if not runs:
        raise LaunchbenchError(f"{place} holds no JSON file, and no folder with a {RESULTS_FILE}")
    return runs
