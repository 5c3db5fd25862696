"""All that is known of a set of result files."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from launchbench.analyse.fleet.digest import Digest
from launchbench.analyse.fleet.groups import LEAST_RUNS, Group, groups_of
from launchbench.read.collection import Collection
from launchbench.read.runs import RANK_PREFIX

_MOST_RANKS = 1_000_000
_RANKS_NAMED = 50


@dataclass(frozen=True)
class Survey:
    runs: list[Digest]
    groups: list[Group]
    problems: list[str]
    """Files that are missing or cannot be read."""
    threshold: float

    def typical_runs(self) -> list[Digest]:
        """One for each kind of machine and each thing measured: the nearest to the medians.

        Of two, neither is that, so both count.
        """
        chosen = []
        for group in self.groups:
            by_subject: dict[frozenset[str], list[Digest]] = defaultdict(list)
            for run in group.runs:
                by_subject[run.subjects].append(run)
            for runs in by_subject.values():
                if len(runs) < LEAST_RUNS:
                    chosen += runs
                    continue
                most = max(len(run.times) for run in runs)
                chosen.append(min((r for r in runs if len(r.times) == most), key=group.distance))
        return chosen


def survey(
    read: Iterable[Digest | str],
    found: Collection,
    threshold: float,
    recorded: Container[Path] = (),
) -> Survey:
    outcomes = list(read)
    runs = [
        replace(each, is_recorded=each.file in recorded)
        for each in outcomes
        if isinstance(each, Digest)
    ]
    unreadable = [each for each in outcomes if isinstance(each, str)]
    problems = found.problems + unreadable + _gaps(runs, found.folders)
    return Survey(runs, groups_of(runs, threshold), problems, threshold)


def _gaps(runs: list[Digest], searched: set[Path]) -> list[str]:
    """A rank that died left no file, but the others know how many they were."""
    jobs: dict[tuple[Path, int], set[int]] = defaultdict(set)
    for run in runs:
        rank, size = (_whole(run.context.get(key)) for key in ("rank", "ranks"))
        if rank is not None and size is not None:
            folder = run.file.parent
            job = folder.parent if folder.name.startswith(RANK_PREFIX) else folder
            jobs[job, size].add(rank)
    # Where each rank has a folder of its own, only all of them together make the job.
    by_size: dict[int, set[int]] = defaultdict(set)
    # A single rank that was named by itself is no job.
    searched_sizes = set()
    for (job, size), ranks in jobs.items():
        if len(ranks) == 1:
            by_size[size] |= ranks
            searched_sizes |= {size} if job in searched else set()
    found = [(f" in {job}", size, ranks) for (job, size), ranks in jobs.items() if len(ranks) > 1]
    found += [
        ("", size, ranks)
        for size, ranks in by_size.items()
        if len(ranks) > 1 or size in searched_sizes
    ]
    gaps = []
    for where, size, ranks in found:
        if missing := sorted(set(range(size)) - ranks):
            named = ", ".join(map(str, missing[:_RANKS_NAMED]))
            more = ", ..." if len(missing) > _RANKS_NAMED else ""
            gaps.append(f"no results from {len(missing):,} of {size:,} ranks{where}: {named}{more}")
    return gaps


def _whole(value: object) -> int | None:
    text = str(value)
    return int(text) if text.isdecimal() and len(text) < len(str(_MOST_RANKS)) else None
