"""Where in the program a moment of a step belongs."""

import re
from typing import NamedTuple

import numpy as np

from launchbench.analyse.trace.intervals import Intervals, groups, outermost
from launchbench.analyse.trace.launches import LOADER, Launches
from launchbench.analyse.trace.own_code import own_functions
from launchbench.analyse.trace.ranges import RangesByName
from launchbench.analyse.trace.sender import Steps
from launchbench.analyse.trace.sequence import OPTIMIZER_STEP
from launchbench.analyse.trace.stacks import NOTHING, Track
from launchbench.read.traces.model import FRAME, LATEST_NS, FrameKind, Ints, Mask, Table

_INSTANCE = re.compile(r"_\d+$")


class Origin(NamedTuple):
    op: str | None
    module: str | None
    function: str | None
    part: str | None = None
    """The range of PyTorch's optimizer or DataLoader, whatever ranges lie around it."""


class _Tracks(NamedTuple):
    wrapper: Track
    op: Track
    module: Track
    function: Track
    part: Track


class Origins:
    """Knows only the moments `during` which it will be asked."""

    def __init__(
        self, launches: Launches, ranges: RangesByName, steps: Steps, during: Intervals
    ) -> None:
        def needed(table: Table) -> Table:
            shared = during.total_before(table["end"]) - during.total_before(table["start"])
            return table.compress(shared > 0)

        trace, sending = launches.trace, launches.call_of[steps.sent]
        self._trace, self._range_names = trace, list(ranges)
        self._first_range = max(trace.names, default=0) + 1
        marked = np.zeros(len(ranges.every), FRAME)
        for column in "start", "end", "thread":
            marked[column] = ranges.every[column]
        marked["name"] = self._first_range + ranges.places
        marked, frames = needed(marked), needed(trace.frames)
        is_optimizer, is_loader = (self._begins(marked, each) for each in (OPTIMIZER_STEP, LOADER))
        marked[is_optimizer] = _after_the_closure(marked[is_optimizer], launches, sending)
        self._parts = _in_order(marked.compress(is_optimizer | is_loader))
        holds_all = _holds_all_launches(marked, steps, launches.calls["start"][sending])
        is_wrapper, is_operator = holds_all & ~is_optimizer, frames["kind"] == FrameKind.OPERATOR
        self._wrappers, self._operators = (
            _in_order(table.compress(~_holds_a_step(table, steps)))
            for table in (marked[is_wrapper], np.r_[marked[~is_wrapper], frames[is_operator]])
        )
        self._modules = frames.compress(frames["kind"] == FrameKind.MODULE)
        self._functions = needed(own_functions(trace))
        self._tracks: dict[int, _Tracks] = {}

    def edges(self, thread: int) -> Ints:
        """The moments at which the answer can change."""
        return np.unique(np.concatenate([track.edges for track in self._tracks_of(thread)]))

    def numbers_at(self, times: Ints, thread: int, main_thread: int) -> Ints:
        """A row for each time. A backward pass has a thread of its own, with no Python frames."""
        if self._trace.source == "jax" and thread not in self._operators["thread"]:
            thread = main_thread  # It copies the arguments of that thread's call.
        wrapper, op, module, function, part = (track.at(times) for track in self._tracks_of(thread))
        op = np.where(op == NOTHING, wrapper, op)
        function = np.where(
            function == NOTHING, self._tracks_of(main_thread).function.at(times), function
        )
        return np.column_stack((op, module, function, part))

    def named(self, op: int, module: int, function: int, part: int) -> Origin:
        instance = self._name(module)
        its_class = instance and _INSTANCE.sub("", instance)
        return Origin(self._name(op), its_class, self._name(function), self._name(part))

    def _begins(self, marked: Table, prefix: str) -> Mask:
        is_named_so = np.array([name.startswith(prefix) for name in self._range_names], bool)
        return np.asarray(is_named_so[marked["name"] - self._first_range])

    def _name(self, number: int) -> str | None:
        if number >= self._first_range:
            return self._range_names[number - self._first_range]
        return None if number == NOTHING else self._trace.name(number)

    def _tracks_of(self, thread: int) -> _Tracks:
        if thread not in self._tracks:
            every = self._wrappers, self._operators, self._modules, self._functions, self._parts
            wrappers, operators, *others = (e.compress(e["thread"] == thread) for e in every)
            tracks = map(Track.innermost, (wrappers, outermost(operators), *others))
            self._tracks[thread] = _Tracks(*tracks)
        return self._tracks[thread]


def _in_order(frames: Table) -> Table:
    return frames.take(np.lexsort((-frames["end"], frames["start"])))


def _after_the_closure(optimizers: Table, launches: Launches, sending: Ints) -> Table:
    """`optimizer.step(closure)` first runs the model, which ends on the backward pass's thread."""
    for thread, own in groups(optimizers["thread"]):
        is_others = launches.is_launch[sending] & (launches.calls["thread"][sending] != thread)
        by_others = np.r_[-LATEST_NS, launches.calls["start"][sending[is_others]]]
        latest = by_others[np.searchsorted(by_others, optimizers["end"][own]) - 1]
        optimizers["start"][own] = np.maximum(optimizers["start"][own], latest)
    return optimizers


def _holds_all_launches(marked: Table, steps: Steps, sent_at: Ints) -> Mask:
    """Such a range says little, so what lies inside it is named in its place."""
    first, last = sent_at[steps.first], sent_at[steps.last - 1]
    last = np.r_[np.where(first < last, last, LATEST_NS), LATEST_NS]
    return np.asarray(last[np.searchsorted(first, marked["start"])] < marked["end"])


def _holds_a_step(frames: Table, steps: Steps) -> Mask:
    next_step = np.searchsorted(steps.began, frames["start"])
    return np.asarray(np.r_[steps.ended, LATEST_NS + 1][next_step] <= frames["end"])
