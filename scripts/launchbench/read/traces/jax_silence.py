"""Finds the waits of `array.block_until_ready()`, a native method that leaves no event.

It shows as a silence of its thread, which ends soon after the GPU has caught up.
"""

import numpy as np

from launchbench.read.traces.keys import RowsByKey, first_with, numbered
from launchbench.read.traces.model import CALL, LATEST_NS, Ints, Mask, Table

# The GPU tells of its end through a callback on another thread, which then wakes this one.
_SOONEST_WAKE_NS, _LATEST_WAKE_NS = 15_000, 200_000
_USUAL_PERIOD = 0.25
# As a share of all calls. Slow hosts have shown up to 3%.
_MOST_HICCUPS = 0.05


def silent_waits(
    events: Table,
    *,
    is_busy: Mask,
    is_jitted: Mask,
    is_function: Mask,
    is_wait: Mask,
    work: Table,
    calls: Table,
) -> Table:
    """`is_busy` marks the events inside which a silence is no such wait."""
    if not work.size:
        return np.empty(0, CALL)
    edges = _Edges(events)
    silences = edges.silences(is_busy)
    starts, ends = edges.times[silences], edges.times[silences + 1]
    last_call = edges.last_end(is_jitted, silences)
    done = _all_done(work, calls, starts)

    wakes_in_time = (done <= ends) & (ends - np.maximum(starts, done) <= _LATEST_WAKE_NS)
    is_held = 2 * (done - starts) > ends - starts
    # With the GPU done already, only Python's own events can rule out other work.
    has_python = np.isin(edges.threads[silences], events["thread"][is_function])
    is_direct = has_python & (edges.last_start(is_function, silences) < last_call)
    is_due = edges.last_end(is_wait, silences) < last_call
    found = np.flatnonzero(is_due & wakes_in_time & (is_held | is_direct))
    found = found[np.unique(last_call[found], return_index=True)[1]]
    places = edges.ends_before(is_jitted, silences[found])
    found = found[is_held[found] | _is_no_hiccup(places, events["name"][edges.in_order(is_jitted)])]
    waits = np.zeros(len(found), CALL)
    waits["start"], waits["end"] = starts[found], ends[found]
    waits["thread"] = edges.threads[silences[found]]
    return waits


def _is_no_hiccup(places: Ints, names: Ints) -> Mask:
    """Each silence follows `places` jitted calls, which have `names`.

    A busy host's hiccups are rare, and fall anywhere. A wait in the code recurs after the same
    number of calls, or after most calls of one function, or else is frequent.
    """
    periods, counts = np.unique(np.diff(places, prepend=0), return_counts=True)
    usual = periods[counts >= _USUAL_PERIOD * len(places)]
    neighbours = places[:, np.newaxis] + np.r_[usual, -usual]
    recurs = np.isin(neighbours, np.r_[0, places]).any(axis=1)
    _, functions, calls = np.unique(names, return_inverse=True, return_counts=True)
    followed = functions[places - 1]
    recurs |= 2 * np.bincount(followed)[followed] > calls[followed]
    return np.asarray(recurs | (np.count_nonzero(~recurs) > _MOST_HICCUPS * len(names)))


class _Edges:
    """The starts and ends of events, by thread and then by time."""

    def __init__(self, events: Table) -> None:
        times, threads = np.r_[events["start"], events["end"]], np.tile(events["thread"], 2)
        order = np.lexsort((times, threads))
        self.times, self.threads = times[order], threads[order]
        self._is_end, self._event = np.divmod(order, max(len(events), 1))
        self._keys = numbered(self.threads)

    def _of(self, is_wanted: Mask) -> Mask:
        return np.asarray(is_wanted[self._event])

    def _ends_of(self, is_wanted: Mask) -> Mask:
        return np.asarray(self._of(is_wanted) & (self._is_end == 1))

    def silences(self, is_busy: Mask) -> Ints:
        """The edges that a long enough silence follows."""
        depths = np.cumsum(self._of(is_busy) * (1 - 2 * self._is_end))[:-1]
        is_long = np.diff(self.times) >= _SOONEST_WAKE_NS
        return np.flatnonzero(is_long & (depths == 0) & (np.diff(self.threads) == 0))

    def last_start(self, is_wanted: Mask, silences: Ints) -> Ints:
        return self._last(self._of(is_wanted) & (self._is_end == 0), silences)

    def last_end(self, is_wanted: Mask, silences: Ints) -> Ints:
        return self._last(self._ends_of(is_wanted), silences)

    def in_order(self, is_wanted: Mask) -> Ints:
        """Those events, as their ends come."""
        return np.asarray(self._event[self._ends_of(is_wanted)])

    def ends_before(self, is_wanted: Mask, silences: Ints) -> Ints:
        return np.asarray(np.cumsum(self._ends_of(is_wanted))[silences])

    def _last(self, is_edge: Mask, silences: Ints) -> Ints:
        return RowsByKey(self._keys, np.flatnonzero(is_edge)).before(silences + 1)


def _all_done(work: Table, calls: Table, times: Ints) -> Ints:
    """When the GPUs had finished all that was sent before each time."""
    call_of = first_with([calls["correlation"]], [work["correlation"]])
    sent = calls["start"][call_of[call_of >= 0]]
    order = np.argsort(sent)
    done = np.maximum.accumulate(np.r_[-LATEST_NS, work["end"][call_of >= 0][order]])
    return np.asarray(done[np.searchsorted(sent[order], times)])
