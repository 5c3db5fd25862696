"""How long a step's streams would take as the branches of a graph."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from launchbench.read.traces.model import Ints, Kind, Table

_NO_STREAM = -1


def longest_path(
    work: Table, times: NDArray[np.float64], waits_before: Ints, crossing_ns: float
) -> float:
    """A trace does not say which streams an event links, so they are taken to fork and join.

    After a wait, the main stream's work follows every stream's, and a side stream's work follows
    the main one's. An edge from one stream to another takes `crossing_ns`.
    """
    streams = work["stream"]
    if (streams == streams[0]).all():
        return float(times.sum())
    main = _main_stream(work, int(waits_before[-1]))
    reached, sides_done, forked_at, waits_seen = {main: 0.0}, 0.0, 0.0, 0
    copies_sent: Counter[int] = Counter()
    engines_free: dict[int, float] = {}
    columns = streams, times, waits_before, work["kind"] == Kind.COPY
    for stream, time, waits, is_copy in zip(*(each.tolist() for each in columns), strict=True):
        if waits > waits_seen:
            if stream == main:
                reached[main] = max(reached[main], sides_done)
            forked_at, waits_seen = reached[main] + crossing_ns, waits
        start = reached[main] if stream == main else max(reached.get(stream, 0), forked_at)
        if is_copy:
            # Copies in one direction take turns. Each branch's nth is taken to go the same way.
            engine = copies_sent[stream]
            copies_sent[stream] += 1
            start = max(start, engines_free.get(engine, 0))
            engines_free[engine] = start + time
        reached[stream] = start + time
        if stream != main:
            sides_done = max(sides_done, reached[stream] + crossing_ns)
    return max(reached.values())


def _main_stream(work: Table, waits: int) -> int:
    """The first, unless it is one of several branches that do just the same work."""
    streams = work["stream"]
    first, second, last = streams[0], streams[(streams != streams[0]).argmax()], streams[-1]

    def is_like_the_first(stream: int) -> bool:
        return np.array_equal(work["name"][streams == stream], work["name"][streams == first])

    # A pipeline hands over with one wait, while a branch needs one to fork and one to join.
    if waits <= np.count_nonzero(np.diff(streams)) or not is_like_the_first(second):
        return int(first)
    return _NO_STREAM if is_like_the_first(last) else int(last)
