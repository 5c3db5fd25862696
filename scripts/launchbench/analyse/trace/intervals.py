"""Sets of times, as sorted intervals that do not touch."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from launchbench.read.traces.model import LATEST_NS, Ints, Table


@dataclass(frozen=True)
class Intervals:
    starts: Ints
    ends: Ints

    @staticmethod
    def covering(starts: Ints, ends: Ints) -> "Intervals":
        """The union of any intervals. Those that end before they start are empty."""
        kept = np.flatnonzero(starts < ends)
        if not kept.size:
            return Intervals(starts[kept], ends[kept])
        kept = kept[np.argsort(starts[kept], kind="stable")]
        starts, reach = starts[kept], np.maximum.accumulate(ends[kept])
        breaks = starts[1:] > reach[:-1]
        edges = np.concatenate([[True], breaks, [True]])
        return Intervals(starts[edges[:-1]], reach[edges[1:]])

    @staticmethod
    def of(table: Table) -> "Intervals":
        return Intervals.covering(table["start"], table["end"])

    @staticmethod
    def between(start: int, end: int) -> "Intervals":
        return Intervals.covering(np.array([start]), np.array([end]))

    @staticmethod
    def joining(parts: Iterable["Intervals"]) -> "Intervals":
        every = [Intervals.between(0, 0), *parts]
        return Intervals.covering(
            np.concatenate([each.starts for each in every]),
            np.concatenate([each.ends for each in every]),
        )

    @property
    def total(self) -> int:
        return int((self.ends - self.starts).sum())

    def longer_than(self, ns: int) -> "Intervals":
        kept = self.ends - self.starts > ns
        return Intervals(self.starts[kept], self.ends[kept])

    def shared_with(self, other: "Intervals") -> int:
        """The total of the intersection, in time that grows with `other` alone."""
        if not self.starts.size:
            return 0
        return int((self.total_before(other.ends) - self.total_before(other.starts)).sum())

    def __and__(self, other: "Intervals") -> "Intervals":
        first = np.searchsorted(other.ends, self.starts, "right")
        last = np.searchsorted(other.starts, self.ends, "left")
        mine, theirs = np.repeat(np.arange(len(first)), last - first), expand(first, last)
        return Intervals(
            np.maximum(self.starts[mine], other.starts[theirs]),
            np.minimum(self.ends[mine], other.ends[theirs]),
        )

    def __sub__(self, other: "Intervals") -> "Intervals":
        if not self.starts.size or not other.starts.size:
            return self
        return self & Intervals.covering(
            np.r_[self.starts[0], other.ends], np.r_[other.starts, self.ends[-1]]
        )

    @cached_property
    def _running_total(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.ends - self.starts)])

    def total_before(self, times: Ints) -> Ints:
        if not self.starts.size:
            return np.zeros_like(times)
        begun = np.searchsorted(self.starts, times, "right")
        still_to_come = np.where(begun > 0, np.maximum(self.ends[begun - 1] - times, 0), 0)
        return np.asarray(self._running_total[begun] - still_to_come)


def outermost(ranges: Table) -> Table:
    """Without those that start inside an earlier one."""
    reach = np.maximum.accumulate(ranges["end"])
    return ranges.compress(ranges["start"] >= np.r_[-LATEST_NS, reach][:-1])


def expand(firsts: Ints, lasts: Ints) -> Ints:
    """range(first, last) for each pair, one after the other."""
    sizes = lasts - firsts
    return np.asarray(np.repeat(firsts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum()))


def groups(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each key with its indices, in their order."""
    if keys.size:
        keys = np.ascontiguousarray(keys)  # A table's column is slow to pick from.
        order = np.argsort(keys, kind="stable")
        firsts = np.append(0, np.flatnonzero(np.diff(keys[order])) + 1)
        edges = itertools.pairwise([*firsts.tolist(), len(keys)])
        for key, (first, last) in zip(keys[order[firsts]].tolist(), edges, strict=True):
            yield key, order[first:last]
