"""Joins each piece of GPU work to the call that sent it."""

import bisect
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from launchbench.analyse.trace.by_thread import ByThread
from launchbench.analyse.trace.intervals import Intervals, outermost
from launchbench.analyse.trace.jax_dispatch import jax_dispatch
from launchbench.analyse.trace.unrun import is_captured, is_cut_short
from launchbench.read.traces.matching import match
from launchbench.read.traces.model import FrameKind, Ints, Kind, Mask, Table, Trace
from launchbench.read.traces.roles import Role, is_named, plain_name, role_of

__all__ = ["Launches", "Role", "join", "plain_name", "role_of"]

LOADER = "enumerate(DataLoader)#"


@dataclass(frozen=True)
class Launches:
    trace: Trace
    calls: Table
    """Without the driver calls that a runtime call made."""
    roles: Ints
    call_of: Ints
    """For each piece of work: its row in `calls`, or -1."""

    @property
    def work(self) -> Table:
        return self.trace.work

    @cached_property
    def is_kernel(self) -> Mask:
        return np.asarray(self.work["kind"] == Kind.KERNEL)

    @cached_property
    def is_launch(self) -> Mask:
        return np.isin(self.roles, (Role.LAUNCH, Role.GRAPH_LAUNCH))

    @cached_property
    def gpu_of_call(self) -> Ints:
        """For each row of `calls`: the GPU that ran its work, or -1."""
        gpus, has_call = np.full(len(self.calls), -1), self.call_of >= 0
        gpus[self.call_of[has_call]] = self.work["gpu"][has_call]
        return gpus

    @cached_property
    def waits(self) -> ByThread:
        return ByThread(self.calls.compress(self.roles == Role.WAIT))

    @cached_property
    def lost(self) -> Ints:
        """Rows of `calls` that launched a kernel which must have run, and has no record."""
        is_bare = self.roles == Role.LAUNCH
        is_bare[self.call_of[self.call_of >= 0]] = False
        if is_bare.any():
            is_bare &= ~is_captured(self.trace, self.calls)
            is_bare &= ~is_cut_short(self.calls, self.roles, self.work, self.call_of)
        return np.flatnonzero(is_bare)

    @cached_property
    def loading(self) -> Intervals:
        """When PyTorch's DataLoader was asked for a batch."""
        ranges = self.trace.ranges
        return Intervals.of(ranges.compress(is_named(self.trace, ranges, f"^{re.escape(LOADER)}")))

    @cached_property
    def operators(self) -> Table:
        """The outermost ones, in order."""
        frames = self.trace.frames
        return outermost(frames.compress(frames["kind"] == FrameKind.OPERATOR))

    @cached_property
    def dispatching(self) -> Intervals:
        """When the trace shows that the host was preparing a launch."""
        if self.trace.source != "jax":
            return Intervals.joining([])
        return jax_dispatch(self.trace, self.operators)

    def run_times(self, rows: Ints) -> Ints:
        return np.asarray(self.work["end"][rows] - self.work["start"][rows])

    def first_call_from(self, time: int) -> int:
        # NumPy would copy the column to search it.
        return bisect.bisect_left(self.calls["start"], time)

    def in_order_sent(self, rows: Ints) -> Ints:
        """Those rows of work that have a call."""
        rows = rows[self.call_of[rows] >= 0]
        return rows[np.argsort(self.call_of[rows], kind="stable")]


def join(trace: Trace) -> Launches:
    call_of, roles, is_outer = match(trace)
    # The appended -1 is where "no call" points.
    new_row = np.r_[np.cumsum(is_outer) - 1, -1]
    return Launches(trace, trace.calls.compress(is_outer), roles[is_outer], new_row[call_of])
