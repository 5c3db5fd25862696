"""Cuts the work of one process on one GPU into its repeating steps."""

import re
from dataclasses import dataclass

import numpy as np

from launchbench.analyse.trace.launches import Launches, Role
from launchbench.analyse.trace.period import repeats
from launchbench.analyse.trace.ranges import (
    PROFILER_STEP,
    RangesByName,
    SenderIndex,
    listed_name,
    outermost,
)
from launchbench.errors import LaunchbenchError
from launchbench.read.traces.model import Ints, Table

_SOUNDS_LIKE_A_STEP = re.compile("step|iter", re.IGNORECASE)
_PART_OF_A_STEP = "Optimizer.step#"  # PyTorch adds this range itself.
_FEWEST_RANGES = 3
_LEAST_COVERED = 0.8


@dataclass(frozen=True)
class Steps:
    range_name: str | None
    """None if they were found in the sequence of kernels."""
    sent: Ints
    """Rows of work, in the order sent. Step i is sent[first[i]:last[i]]."""
    first: Ints
    last: Ints
    began: Ints
    ended: Ints
    """On the host."""

    def __len__(self) -> int:
        return len(self.first)

    def work(self, step: int) -> Ints:
        return self.sent[self.first[step] : self.last[step]]

    def runs_on(self, step: int) -> bool:
        """Whether the very next work is the next step's."""
        return step + 1 < len(self) and bool(self.last[step] == self.first[step + 1])


def busiest_lane(launches: Launches, rows: Ints) -> Ints:
    """Those of `rows` from the process and GPU that they keep busy the longest."""
    for column in ("process", "gpu") if rows.size else ():
        lanes = np.unique(launches.work[column][rows], return_inverse=True)[1]
        rows = rows[lanes == np.bincount(lanes, launches.run_times(rows)).argmax()]
    return rows


def find_steps(launches: Launches, ranges: RangesByName, wanted: str | None) -> Steps | None:
    everything = np.flatnonzero(launches.call_of >= 0)
    if wanted is not None:
        name = listed_name(ranges, wanted)
        return _named(launches, everything, name, ranges[name])
    sent = launches.in_order_sent(busiest_lane(launches, everything))
    if not sent.size:
        return None
    sender = _Sender(launches, sent)
    if PROFILER_STEP in ranges and (steps := sender.cut(PROFILER_STEP, ranges[PROFILER_STEP])):
        return steps
    marked = [
        steps
        for name, each in ranges.items()
        if len(each) >= _FEWEST_RANGES
        and not name.startswith(_PART_OF_A_STEP)
        and _is_regular(steps := sender.cut(name, each))
    ]
    if marked:
        return max(marked, key=_likeness)
    return _by_sequence(sender)


class _Sender:
    def __init__(self, launches: Launches, sent: Ints) -> None:
        self.launches, self.sent = launches, sent
        self.call_of = launches.call_of[sent]
        self.times = launches.calls["start"][self.call_of]
        self.threads = launches.calls["thread"][self.call_of]
        self.process = launches.work["process"][sent[0]]

    def cut(self, name: str, ranges: Table) -> Steps:
        """A step holds what any thread sends during it, as a backward pass has its own."""
        ranges = outermost(ranges.compress(ranges["process"] == self.process))
        first, last = (np.searchsorted(self.times, ranges[edge]) for edge in ("start", "end"))
        used = first < last
        return Steps(
            name, self.sent, first[used], last[used], ranges["start"][used], ranges["end"][used]
        )


def _named(launches: Launches, rows: Ints, name: str, ranges: Table) -> Steps:
    inside = SenderIndex(launches, rows, "process").within(ranges).rows
    if not inside.size:
        raise LaunchbenchError(f"no GPU work was launched inside a range '{name}'")
    one = launches.work[busiest_lane(launches, inside)[0]]
    is_alike = (launches.work["process"] == one["process"]) & (launches.work["gpu"] == one["gpu"])
    return _Sender(launches, launches.in_order_sent(np.flatnonzero(is_alike))).cut(name, ranges)


def _is_regular(steps: Steps) -> bool:
    sizes = steps.last - steps.first
    if len(steps) < _FEWEST_RANGES or sizes.sum() < _LEAST_COVERED * len(steps.sent):
        return False
    return bool(np.mean(np.abs(sizes / np.median(sizes) - 1) < 0.25) > 0.5)


def _likeness(steps: Steps) -> tuple[bool, int, int]:
    """A step holds more than its layers together, and comes more often than an epoch."""
    is_named_so = bool(_SOUNDS_LIKE_A_STEP.search(steps.range_name or ""))
    return is_named_so, int((steps.last - steps.first).sum()), len(steps)


def _by_sequence(sender: _Sender) -> Steps | None:
    launches = sender.launches
    # One symbol for each call, so that a graph is never cut in two.
    heads = np.flatnonzero(np.diff(sender.call_of, prepend=-1))
    # The eager steps before a capture can have more calls than all the replays after it.
    is_replayed = launches.roles[sender.call_of] == Role.GRAPH_LAUNCH
    times = launches.run_times(sender.sent)
    if times[is_replayed].sum() > times[~is_replayed].sum():
        heads = heads[heads >= is_replayed.argmax()]
    is_wait = (launches.roles == Role.WAIT) & np.isin(launches.calls["thread"], sender.threads)
    waits_so_far = np.cumsum(is_wait) - is_wait
    follows_a_wait = np.diff(waits_so_far[sender.call_of[heads]], prepend=-1) > 0
    symbols = 2 * launches.work["name"][sender.sent[heads]] + follows_a_wait
    if (found := repeats(symbols, np.flatnonzero(follows_a_wait))) is None:
        return None
    starts, length = found
    edges = np.r_[heads, len(sender.sent)]
    first, last = edges[starts], edges[starts + length]
    last_call_ends = launches.calls["end"][sender.call_of[last - 1]]
    # What the host does between two steps in a row belongs to the first.
    runs_on = np.r_[last[:-1] == first[1:], False]
    ended = np.where(runs_on, np.roll(sender.times[first], -1), last_call_ends)
    return Steps(None, sender.sent, first, last, sender.times[first], ended)
