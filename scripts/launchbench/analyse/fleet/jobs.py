"""Which ranks of a job left no file, and which files an earlier job left behind."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from launchbench.analyse.fleet.digest import Digest
from launchbench.read.runs import RANK_PREFIX

_MOST_RANKS = 1_000_000
_RANKS_NAMED = 50


class _Job(NamedTuple):
    name: str
    size: int


def left_behind(runs: list[Digest], searched: set[Path]) -> set[Path]:
    """Such a file would pass for the results of a rank that has died since."""
    by_folder: dict[Path, list[Digest]] = defaultdict(list)
    for run in runs:
        if _job_of(run) and (folder := _folder_of(run)) in searched and folder != run.file.parent:
            by_folder[folder].append(run)
    stale: set[Path] = set()
    for members in by_folder.values():
        latest = _job_of(max(members, key=lambda run: str(run.context.get("date"))))
        stale.update(run.file for run in members if _job_of(run) != latest)
    return stale


def missing_ranks(runs: list[Digest], searched: set[Path]) -> list[str]:
    """A rank that died left no file, but the others know how many they were."""
    in_folders: dict[tuple[Path, _Job], set[int]] = defaultdict(set)
    for run in runs:
        if (job := _job_of(run)) and (rank := _whole(run.context.get("rank"))) is not None:
            in_folders[_folder_of(run), job].add(rank)
    found = []
    # Where each rank has a folder of its own, only all of them together make the job.
    scattered: dict[_Job, set[int]] = defaultdict(set)
    # A single rank that was named by itself is no job.
    asked_for = set()
    for (folder, job), ranks in in_folders.items():
        if len(ranks) > 1:
            found.append((f" in {folder}", job.size, ranks))
        else:
            scattered[job] |= ranks
            asked_for |= {job} if folder in searched else set()
    found += [
        ("", job.size, ranks)
        for job, ranks in scattered.items()
        if len(ranks) > 1 or job in asked_for
    ]
    gaps = []
    for where, size, ranks in found:
        if missing := sorted(set(range(size)) - ranks):
            named = ", ".join(map(str, missing[:_RANKS_NAMED]))
            more = ", ..." if len(missing) > _RANKS_NAMED else ""
            gaps.append(f"no results from {len(missing):,} of {size:,} ranks{where}: {named}{more}")
    return gaps


def _job_of(run: Digest) -> _Job | None:
    size = _whole(run.context.get("ranks"))
    return None if size is None else _Job(str(run.context.get("job", "")), size)


def _folder_of(run: Digest) -> Path:
    own = run.file.parent
    return own.parent if own.name.startswith(RANK_PREFIX) else own


def _whole(value: object) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < len(str(_MOST_RANKS)) else None
