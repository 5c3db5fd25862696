"""Charges the time in which the GPU stands idle during a step to what the host was doing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from launchbench.analyse.trace.intervals import Intervals, groups
from launchbench.analyse.trace.origins import Origin, Origins
from launchbench.analyse.trace.ranges import RangesByName
from launchbench.analyse.trace.sender import Steps
from launchbench.analyse.trace.stacks import NOTHING
from launchbench.analyse.trace.stalls import host_work_of, idle_during
from launchbench.analyse.trace.step_calls import calls_of
from launchbench.analyse.trace.typical_step import TypicalStep
from launchbench.analyse.trace.usage import Ledger
from launchbench.read.traces.model import LATEST_NS, Ints

CauseKind = Literal["launches", "wait", "host_work"]
KINDS: tuple[CauseKind, ...] = "launches", "wait", "host_work"

MOST_OF_A_KIND = 50
_MOST_STEPS, _MOST_THREADS = 15, 16


@dataclass(frozen=True)
class Cause:
    kind: CauseKind
    us: float
    count: int
    """Both for one step."""
    op: str | None
    module: str | None
    function: str | None
    part: str | None = None

    @property
    def origin(self) -> Origin:
        return Origin(self.op, self.module, self.function, self.part)


@dataclass(frozen=True)
class Piece:
    """A stretch of the host's time, and how long the GPU was idle in it."""

    kind: CauseKind
    origin: Origin
    start: int
    end: int
    idle_ns: int


class Blame:
    """Looks at a few steps of about the median time, which leaves warm-up out."""

    def __init__(
        self, ledger: Ledger, ranges: RangesByName, steps: Steps, step: TypicalStep
    ) -> None:
        self._launches, self._steps = ledger.launches, steps
        by_time = sorted(step.listed, key=lambda each: each.time_us)
        count = min(max(len(by_time) // 2, 1), _MOST_STEPS)
        middle = by_time[(len(by_time) - count) // 2 :][:count]
        self._numbers = sorted({step.median.number, *(each.number for each in middle)})
        self._not_the_hosts = Intervals.joining([ledger.busy(step.gpu), ledger.held(step.gpu)])
        self._calls = {each: calls_of(self._launches, steps, each) for each in self._numbers}
        self._stall_ns = 1e3 * step.stall_us
        self._stalls = self._longest_stalls(step) if step.stall_us else Intervals.joining([])
        during = Intervals.joining([*map(self._window, self._numbers), self._stalls])
        self._origins = Origins(self._launches, ranges, steps, during)

    def causes(self) -> list[Cause]:
        """The largest first. Past MOST_OF_A_KIND, the rest of a kind are one, with no origin."""
        totals: dict[tuple[CauseKind, Origin], list[int]] = defaultdict(lambda: [0, 0])
        for number in self._numbers:
            for piece in self.pieces(number):
                totals[piece.kind, piece.origin][0] += piece.idle_ns
                totals[piece.kind, piece.origin][1] += 1
        steps = len(self._numbers)
        for origin, share in self._shares_of_stalls().items():
            total = totals["host_work", origin]
            total[:] = total[0] + round(share * self._stall_ns * steps), max(total[1], steps)
        for kind in KINDS:
            nowhere = kind, Origin(None, None, None)
            own = [key for key in totals if key[0] == kind and key != nowhere]
            for key in sorted(own, key=lambda each: -totals[each][0])[MOST_OF_A_KIND:]:
                totals[nowhere] = np.add(totals[nowhere], totals.pop(key)).tolist()
        found = [
            Cause(kind, round(ns / steps / 1e3, 3), round(count / steps), *origin)
            for (kind, origin), (ns, count) in totals.items()
        ]
        return sorted((each for each in found if each.count), key=lambda each: -each.us)

    def pieces(self, number: int) -> Iterator[Piece]:
        """Of the median step, or another that `causes` looks at. Host work overlaps the others."""
        calls, window = self._launches.calls, self._window(number)
        if not window.total:
            return
        waits, pauses = self._calls[number].waits, self._calls[number].pauses
        sending = self._launches.call_of[self._steps.work(number)]
        rows = np.unique(np.r_[sending, self._calls[number].to_other_gpus, waits])
        # A copy that is awaited at once, as by `.item()`, is a part of that wait.
        is_awaited = np.r_[np.isin(rows[1:], waits), False] & ~np.isin(rows, waits)
        is_awaited &= ~self._launches.is_launch[rows]
        called = calls["start"][np.where(np.roll(is_awaited, 1), np.roll(rows, 1), rows)]
        rows, called = rows[~is_awaited], called[~is_awaited]
        is_wait = np.isin(rows, waits)
        # Not a copy's, which JAX sends from a thread of its own.
        main_thread = int(calls["thread"][rows[self._launches.is_launch[rows].argmax()]])
        idle = window - self._not_the_hosts
        yield from self._of_pauses(pauses, idle, main_thread)

        # A launch has the dispatch before it, and that before a wait which follows it.
        ends = np.maximum(
            calls["end"][rows], np.r_[np.where(is_wait, called, -LATEST_NS)[1:], -LATEST_NS]
        )
        ends = np.maximum.accumulate(ends)
        starts, dispatch = np.r_[window.starts[0], ends[:-1]], idle - pauses
        idle_ns = dispatch.total_before(ends) - dispatch.total_before(starts)
        # What follows the last call leads up to the next step's first launch.
        idle_ns[is_wait.argmin()] += dispatch.total - idle_ns.sum()
        numbers = np.full((len(rows), len(Origin._fields)), NOTHING)
        threads = sorted(groups(calls["thread"][rows]), key=lambda each: -len(each[1]))
        for thread, own in threads[:_MOST_THREADS]:
            numbers[own] = self._origins.numbers_at(calls["start"][rows[own]], thread, main_thread)
        kinds: list[CauseKind] = ["wait" if each else "launches" for each in is_wait]
        yield from self._pieces(kinds, numbers, starts, ends, idle_ns)

    def _longest_stalls(self, step: TypicalStep) -> Intervals:
        launches, steps = self._launches, self._steps
        every = [
            host_work_of(launches, steps, each.number, calls_of(launches, steps, each.number))
            for each in step.listed[1:]
        ]
        every.sort(key=lambda each: -idle_during(each, self._not_the_hosts))
        # The longest can be a lone one, which does not count.
        return Intervals.joining(every[1:_MOST_STEPS])

    def _shares_of_stalls(self) -> dict[Origin, float]:
        shares: dict[Origin, float] = defaultdict(float)
        if (idle := self._stalls - self._not_the_hosts).total:
            first_call = self._launches.call_of[self._steps.work(self._numbers[0])[0]]
            thread = int(self._launches.calls["thread"][first_call])
            for piece in self._of_pauses(self._stalls, idle, thread):
                shares[piece.origin] += piece.idle_ns / idle.total
        return shares

    def _of_pauses(self, pauses: Intervals, idle: Intervals, thread: int) -> Iterator[Piece]:
        edges = self._origins.edges(thread) if pauses.total else pauses.starts
        edges = np.unique(np.r_[edges, pauses.starts, pauses.ends])
        is_inside = np.diff(pauses.total_before(edges)) > 0
        starts, ends = edges[:-1][is_inside], edges[1:][is_inside]
        numbers = self._origins.numbers_at(starts, thread, thread)
        idle_ns = idle.total_before(ends) - idle.total_before(starts)
        yield from self._pieces(["host_work"] * len(starts), numbers, starts, ends, idle_ns)

    def _pieces(self, kinds: list[CauseKind], numbers: Ints, *columns: Ints) -> Iterator[Piece]:
        distinct, which = np.unique(numbers, axis=0, return_inverse=True)
        origins = [self._origins.named(*each) for each in distinct.tolist()]
        rows = zip(kinds, which.ravel().tolist(), *(each.tolist() for each in columns), strict=True)
        return (Piece(kind, origins[index], *times) for kind, index, *times in rows)

    def _window(self, number: int) -> Intervals:
        """With a wait that follows its range."""
        waited_until = self._launches.calls["end"][self._calls[number].waits].max(
            initial=-LATEST_NS
        )
        ended = max(int(self._steps.ended[number]), int(waited_until))
        return Intervals.between(int(self._steps.began[number]), ended)


def total_us(causes: list[Cause], kind: CauseKind) -> float:
    return sum(each.us for each in causes if each.kind == kind)
