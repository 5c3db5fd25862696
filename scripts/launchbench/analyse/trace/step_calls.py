"""What the host did during one step, besides sending its work."""

from dataclasses import dataclass

import numpy as np

from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.launches import Launches, Role
from launchbench.read.traces.model import Ints

# A stretch with no CUDA call is the host's own work, and no longer the dispatch of an operator,
# if it dwarfs the step's usual one.
_SHORTEST_PAUSE_NS, _PAUSE_TIMES_USUAL = 300_000, 200


@dataclass(frozen=True)
class StepCalls:
    inside: Ints
    """Rows of calls between its first and last launch."""
    waits_inside: int
    waits_at_end: bool
    pauses: Intervals


def calls_of(launches: Launches, rows: Ints, next_call: int | None, end: int) -> StepCalls:
    """The step of `rows` lasts until the time `end`, and has the calls before `next_call`."""
    calls, sending = launches.calls, np.unique(launches.call_of[rows])
    if next_call is None:
        next_call = max(launches.first_call_from(end), int(sending[-1]) + 1)
    span = np.arange(sending[0], next_call)
    span = span[np.isin(calls["thread"][span], calls["thread"][sending])]
    waits = span[launches.roles[span] == Role.WAIT]
    # Waits with no launch between them cost one round trip.
    stretches = np.unique(np.searchsorted(sending, waits, "right"))

    between = calls["start"][sending[1:]] - calls["end"][sending[:-1]]
    usual = np.percentile(between, 50, method="lower") if between.size else 0
    free = Intervals.between(calls["start"][sending[0]], end) - Intervals.of(calls[span])
    return StepCalls(
        span[span < sending[-1]],
        int((stretches < len(sending)).sum()),
        bool((stretches == len(sending)).any()),
        free.longer_than(max(_SHORTEST_PAUSE_NS, _PAUSE_TIMES_USUAL * int(usual))),
    )
