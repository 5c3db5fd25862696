"""Groups ranges by name, and finds the work that was sent from inside them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from launchbench.analyse.trace.intervals import expand, groups
from launchbench.analyse.trace.intervals import outermost as outermost  # noqa: PLC0414
from launchbench.analyse.trace.launches import Launches
from launchbench.errors import LaunchbenchError
from launchbench.read.traces.keys import largest_before, numbered
from launchbench.read.traces.model import Ints, NameTable, Table, Trace

PROFILER_STEP = "ProfilerStep#N"
_COUNTERS = re.compile(r", (op_id|seq) = \d+")
_NUMBER = re.compile(r"\d+")
_FEWEST_NUMBERED = 3


@dataclass(frozen=True)
class Sent:
    rows: Ints
    """Of work. Where ranges of one name nest, the outer has it."""
    instance: Ints
    """For each row, an index into `ranges`."""
    ranges: Table


@dataclass(frozen=True)
class RangesByName(Mapping[str, Table]):
    """Copies one name's ranges at a time, since they can outnumber the kernels."""

    every: Table
    rows: dict[str, Ints]

    def __getitem__(self, name: str) -> Table:
        return self.every.take(self.rows[name])

    def __contains__(self, name: object) -> bool:
        return name in self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> Ints:
        """For each row of `every`, its name's place in this mapping."""
        places, parts = np.empty(len(self.every), np.int64), list(self.rows.values())
        if parts:
            places[np.concatenate(parts)] = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        return places


def ranges_by_name(trace: Trace) -> RangesByName:
    """Names that only count the ranges, such as "step 17", become one: "step N"."""
    numbers, which, counts = np.unique(
        trace.ranges["name"], return_inverse=True, return_counts=True
    )
    firsts = np.unique(numbered(which, trace.ranges["thread"]), return_index=True)[1]
    is_once_a_thread = np.bincount(which[firsts], minlength=len(counts)) == counts
    names, labels = NameTable(), np.empty(len(numbers), np.int64)
    once: list[tuple[int, str, str]] = []
    for index, (number, is_once) in enumerate(zip(numbers.tolist(), is_once_a_thread, strict=True)):
        name = trace.name(number)
        if name.startswith("ProfilerStep#"):
            labels[index] = names.number(PROFILER_STEP)
        elif (bare := _COUNTERS.sub("", name)) != name or not is_once:
            labels[index] = names.number(bare)
        else:
            once.append((index, name, _NUMBER.sub("N", name)))
    members = Counter(pattern for _, _, pattern in once)
    for index, name, pattern in once:
        labels[index] = names.number(pattern if members[pattern] >= _FEWEST_NUMBERED else name)
    texts = names.texts()
    return RangesByName(trace.ranges, {texts[label]: rows for label, rows in groups(labels[which])})


def listed_name(ranges: RangesByName, typed: str) -> str:
    """A numbered range also goes by any of its numbers, and by its name without one."""
    for name in typed, _NUMBER.sub("N", typed), f"{typed}#N", f"{typed} N", f"{typed}_N":
        if name in ranges:
            return name
    commonest = sorted(ranges, key=lambda other: -len(ranges.rows[other]))[:5]
    others = ", ".join(f"'{other:.60}'" for other in commonest) or "none"
    raise LaunchbenchError(f"no range is called '{typed}'; the trace has {others}")


class SenderIndex:
    """Finds work by when it was sent, within a `thread` or a `process`."""

    def __init__(self, launches: Launches, rows: Ints, owner: str) -> None:
        self._owner, self._times = owner, np.ascontiguousarray(launches.calls["start"])
        rows = launches.in_order_sent(rows)
        call_of = launches.call_of[rows]
        self._owners, which = np.unique(launches.calls[owner][call_of], return_inverse=True)
        order = np.argsort(which, kind="stable")
        self.rows = rows[order]
        """By owner, and then in the order sent."""
        self._places = (which * (len(self._times) + 1) + call_of)[order]

    def within(self, ranges: Table) -> Sent:
        kept, first, last = self.slices(ranges, np.zeros(len(ranges), np.int64))
        instance = np.repeat(np.arange(len(kept)), last - first)
        return Sent(self.rows[expand(first, last)], instance, ranges.take(kept))

    def slices(self, ranges: Table, names: Ints) -> tuple[Ints, Ints, Ints]:
        """The outermost ranges of each name and owner, in that order, with their part of `rows`."""
        keys = numbered(names, ranges[self._owner])
        kept = np.flatnonzero(ranges["start"] >= largest_before(keys, ranges["end"]))
        kept = kept[np.argsort(keys[kept], kind="stable")]
        owners = ranges[self._owner][kept]
        base = np.searchsorted(self._owners, owners) * (len(self._times) + 1)
        first, last = (
            np.searchsorted(self._places, base + np.searchsorted(self._times, ranges[edge][kept]))
            for edge in ("start", "end")
        )
        return kept, first, np.where(np.isin(owners, self._owners), last, first)
