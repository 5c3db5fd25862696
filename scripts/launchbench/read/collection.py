"""Finds the result files under the paths that a report is given, however many there are."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from launchbench.errors import LaunchbenchError
from launchbench.read.json_names import as_stored, is_json, without_twins
from launchbench.read.runs import is_a_seat, results_in, stands_for_a_rank, visible_entries
from launchbench.read.selfcheck import SelfcheckFolder

MAX_FILES = 20_000
MAX_DEPTH = 8


@dataclass
class Collection:
    files: list[Path] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)
    selfchecks: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def collect(places: list[Path]) -> Collection:
    """A file counts once, by whatever names it is reached."""
    found = Collection()
    seen: set[tuple[int, int]] = set()
    for place in places:
        for file in _visit(as_stored(place), 0, found, seen):
            if len(found.files) == MAX_FILES:
                raise LaunchbenchError(f"there are more files than the limit of {MAX_FILES:,}")
            found.files.append(file)
    found.files = without_twins(found.files)
    return found


def _visit(
    place: Path, depth: int, found: Collection, seen: set[tuple[int, int]]
) -> Iterator[Path]:
    try:
        details = place.stat()
        if (identity := (details.st_dev, details.st_ino)) in seen:
            return
        seen.add(identity)
        if place.is_file():
            yield place
        elif SelfcheckFolder(place).clocks.is_file():
            found.selfchecks.append(place)
        elif depth == MAX_DEPTH:
            found.problems.append(f"{place} lies deeper than the limit of {MAX_DEPTH} folders")
        elif entries := _entries(place):
            found.folders.add(place)
            for entry in entries:
                yield from _visit(entry, depth + 1, found, seen)
        else:
            found.problems.append(f"{place} holds no JSON file")
    except OSError as cause:
        found.problems.append(f"cannot read {place}: {cause.strerror}")


def _entries(folder: Path) -> list[Path]:
    visible = visible_entries(folder)
    files = without_twins(entry for entry in visible if is_json(entry) and not entry.is_dir())
    folders = [entry for entry in visible if entry.is_dir()]
    own = results_in(folder)
    if not own.is_file():
        return files + folders
    if stands_for_a_rank(own):
        return [file for file in files if file != own] + folders
    # One run's folder. Anything else below it is about other things.
    return files + [f for f in folders if is_a_seat(f) or SelfcheckFolder(f).clocks.is_file()]
