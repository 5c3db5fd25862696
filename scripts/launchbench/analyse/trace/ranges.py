"""Groups ranges by name, and finds the work that was sent from inside them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from launchbench.analyse.trace.intervals import expand, groups
from launchbench.analyse.trace.launches import Launches
from launchbench.errors import LaunchbenchError
from launchbench.read.traces.model import LATEST_NS, Ints, Table, Trace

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


def ranges_by_name(trace: Trace) -> RangesByName:
    """Names that only count the ranges, such as "step 17", become one: "step N"."""
    rows_by_name: dict[str, list[Ints]] = defaultdict(list)
    numbered: dict[str, list[tuple[str, Ints]]] = defaultdict(list)
    threads = trace.ranges["thread"]
    for number, rows in groups(trace.ranges["name"]):
        name = trace.name(number)
        if name.startswith("ProfilerStep#"):
            rows_by_name[PROFILER_STEP].append(rows)
        elif (bare := _COUNTERS.sub("", name)) != name:
            rows_by_name[bare].append(rows)
        elif len(rows) == len(set(threads[rows].tolist())):
            numbered[_NUMBER.sub("N", name)].append((name, rows))
        else:
            rows_by_name[name].append(rows)
    for pattern, members in numbered.items():
        for name, rows in members:
            rows_by_name[pattern if len(members) >= _FEWEST_NUMBERED else name].append(rows)
    joined = {name: np.sort(np.concatenate(rows)) for name, rows in rows_by_name.items()}
    return RangesByName(trace.ranges, joined)


def listed_name(ranges: RangesByName, typed: str) -> str:
    """A numbered range also goes by any of its numbers, and by its name without one."""
    for name in typed, _NUMBER.sub("N", typed), f"{typed}#N", f"{typed} N", f"{typed}_N":
        if name in ranges:
            return name
    commonest = sorted(ranges, key=lambda other: -len(ranges.rows[other]))[:5]
    others = ", ".join(f"'{other:.60}'" for other in commonest) or "none"
    raise LaunchbenchError(f"no range is called '{typed}'; the trace has {others}")


def outermost(ranges: Table) -> Table:
    """Without those that start inside an earlier one."""
    reach = np.maximum.accumulate(ranges["end"])
    return ranges.compress(ranges["start"] >= np.r_[-LATEST_NS, reach][:-1])


class SenderIndex:
    """Finds work by when it was sent, within a `thread` or a `process`."""

    def __init__(self, launches: Launches, rows: Ints, owner: str) -> None:
        self._owner = owner
        rows = launches.in_order_sent(rows)
        call_of = launches.call_of[rows]
        self._sent = {
            key: (rows[indices], launches.calls["start"][call_of[indices]])
            for key, indices in groups(launches.calls[owner][call_of])
        }

    def within(self, ranges: Table) -> Sent:
        nothing = np.empty(0, np.int64)
        rows, sizes, kept = [nothing], [nothing], [ranges[:0]]
        for key, indices in groups(ranges[self._owner]):
            own = outermost(ranges.take(indices))
            work, times = self._sent.get(key, (nothing, nothing))
            first, last = (np.searchsorted(times, own[edge]) for edge in ("start", "end"))
            rows.append(work[expand(first, last)])
            sizes.append(last - first)
            kept.append(own)
        counts = np.concatenate(sizes)
        instance = np.repeat(np.arange(len(counts)), counts)
        return Sent(np.concatenate(rows), instance, np.concatenate(kept))
