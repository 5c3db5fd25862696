"""What the host did during one step, besides sending its work."""

from dataclasses import dataclass, field

import numpy as np

from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.launches import Launches, Role
from launchbench.analyse.trace.steps import Steps
from launchbench.read.traces.model import Ints

# A stretch with no CUDA call is the host's own work, and no longer the dispatch of an operator,
# if it dwarfs the step's usual one. Traced PyTorch takes up to 20 usual ones to turn to its
# backward pass, which is 1.2 ms on a slow host, and about half as long to enter a step.
_PAUSE_TIMES_USUAL, _TURN_TIMES_USUAL = 100, 40
_NEVER_A_PAUSE_NS, _PAUSE_INSIDE_NS, _PAUSE_AT_AN_END_NS = 100_000, 1_500_000, 500_000
_MOST_BESIDE = 4


@dataclass(frozen=True)
class StepCalls:
    inside: Ints
    """Rows of calls between its first and last launch."""
    waits_inside: int
    waits_at_end: bool
    is_a_graph: bool
    pauses: Intervals
    waits: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows of calls, from its first launch on."""
    dispatch_ns: float = 0
    """The usual time from one launch call to the next."""
    to_other_gpus: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows of the calls with which its threads launch elsewhere."""
    graph_launches: int = 0


def calls_of(launches: Launches, steps: Steps, number: int) -> StepCalls:
    calls, sending = launches.calls, np.unique(launches.call_of[steps.work(number)])
    began, ended = int(steps.began[number]), int(steps.ended[number])
    until = max(launches.first_call_from(ended), int(sending[-1]) + 1)
    if steps.runs_on(number):  # A wait belongs to the work before it, even outside its range.
        until = int(launches.call_of[steps.sent[steps.last[number]]])
    own = np.arange(launches.first_call_from(began), until)
    own = own[np.isin(calls["thread"][own], calls["thread"][sending])]
    span = own[own >= sending[0]]
    waits = span[launches.roles[span] == Role.WAIT]
    # Waits with no launch between them cost one round trip.
    stretches = np.unique(np.searchsorted(sending, waits, "right"))

    graph_launches = int((launches.roles[sending] == Role.GRAPH_LAUNCH).sum())
    is_a_graph = graph_launches == 1 and _is_mostly_graph(launches, steps.work(number), sending)
    # A thread that polls now and then is still at its own work.
    dividing = own[launches.roles[own] != Role.UNCAPTURABLE]
    free = Intervals.between(began, ended) - Intervals.of(calls[dividing])
    # Around a graph, no dispatch is left to remove.
    pauses = free if is_a_graph else _pauses(launches, sending, free)
    launched = own[launches.is_launch[own] & (calls["start"][own] < ended)]
    return StepCalls(
        span[span < sending[-1]],
        int((stretches < len(sending)).sum()),
        bool((stretches == len(sending)).any()),
        is_a_graph,
        Intervals.joining([pauses, free & launches.loading]) - Intervals.of(calls[own]),
        waits,
        0 if is_a_graph else _usual_gap(launches, sending),
        launched[~np.isin(launches.gpu_of_call[launched], (-1, launches.gpu_of_call[sending[0]]))],
        graph_launches,
    )


def _is_mostly_graph(launches: Launches, rows: Ints, sending: Ints) -> bool:
    """A few short kernels may copy its inputs and outputs."""
    if (launches.roles[sending] == Role.LAUNCH).sum() > _MOST_BESIDE:
        return False
    sent_by, times = launches.roles[launches.call_of[rows]], launches.run_times(rows)
    return bool(times[sent_by == Role.GRAPH_LAUNCH].sum() >= times[sent_by == Role.LAUNCH].sum())


def _usual_gap(launches: Launches, sending: Ints) -> int:
    gaps = launches.calls["start"][sending[1:]] - launches.calls["end"][sending[:-1]]
    return max(int(np.percentile(gaps, 50, method="lower")), 0) if gaps.size else 0


def _pauses(launches: Launches, sending: Ints, free: Intervals) -> Intervals:
    starts, ends = launches.calls["start"][sending], launches.calls["end"][sending]
    usual = _usual_gap(launches, sending)
    shortest = int(np.clip(_PAUSE_TIMES_USUAL * usual, _NEVER_A_PAUSE_NS, _PAUSE_INSIDE_NS))
    if usual < _NEVER_A_PAUSE_NS:  # It is dispatch, and so shows the host's pace.
        shortest = max(shortest, int(_TURN_TIMES_USUAL * usual))
    # What lasts longer still stays, wherever it is, as a callback inside a jitted call does.
    too_long = free.longer_than(max(shortest, _PAUSE_INSIDE_NS))
    free -= (free & launches.dispatching) - too_long
    pauses, launching = free.longer_than(shortest), Intervals.between(starts[0], ends[-1])
    dispatch = (free & launching) - pauses
    at_an_end_ns = int((dispatch.ends - dispatch.starts).max(initial=_PAUSE_AT_AN_END_NS))
    return Intervals.joining([pauses, (free - launching).longer_than(at_an_end_ns)])
