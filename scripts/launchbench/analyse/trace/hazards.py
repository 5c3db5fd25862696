"""Launches that cost more than they should."""

from dataclasses import dataclass

import numpy as np

from launchbench.analyse.trace.intervals import groups
from launchbench.analyse.trace.launches import Launches, Role
from launchbench.read.traces.model import Ints

_MOST_NAMED = 20
# The queue holds about 1000 small launches, and under 128 with the largest arguments.
_DEEP_QUEUE = 100
_STALL_TIMES_USUAL = 5
_SPIKE_TIMES_USUAL, _SPIKE_NS = 10, 100_000


@dataclass(frozen=True)
class ShortKernel:
    name: str
    count: int
    kernel_us: float
    call_us: float
    """Medians, over its launches that were shorter than their call."""


@dataclass(frozen=True)
class Spike:
    name: str
    call_us: float


@dataclass(frozen=True)
class Hazards:
    usual_call_us: float | None
    short_kernel_count: int
    short_kernels: list[ShortKernel]
    queue_stall_count: int
    queue_stall_us: float
    """Beyond what those calls usually take."""
    first_launch_spike_count: int
    first_launch_spikes: list[Spike]


def find_hazards(launches: Launches) -> Hazards:
    """Among kernels that have a call to themselves."""
    work, calls = launches.work, launches.calls
    rows = launches.in_order_sent(np.flatnonzero(launches.is_kernel))
    rows = rows[launches.roles[launches.call_of[rows]] == Role.LAUNCH]
    if not rows.size:
        return Hazards(None, 0, [], 0, 0, 0, [])
    call_of, names = launches.call_of[rows], work["name"][rows]
    call_ns = calls["end"][call_of] - calls["start"][call_of]
    kernel_ns = launches.run_times(rows)
    is_deep = _queue_depths(launches)[rows] >= _DEEP_QUEUE
    usual = float(np.median(call_ns if is_deep.all() else call_ns[~is_deep]))

    is_first = np.zeros(len(rows), bool)
    for _, own in groups(work["process"][rows]):
        is_first[own[np.unique(names[own], return_index=True)[1]]] = True
    is_stall = is_deep & ~is_first & (call_ns > _STALL_TIMES_USUAL * usual)
    is_spike = is_first & (call_ns > max(_SPIKE_TIMES_USUAL * usual, _SPIKE_NS))
    spikes = np.flatnonzero(is_spike)[np.argsort(-call_ns[is_spike], kind="stable")]
    short = np.flatnonzero((kernel_ns < call_ns) & ~is_stall & ~is_spike)
    commonest = sorted(groups(names[short]), key=lambda group: -len(group[1]))[:_MOST_NAMED]
    return Hazards(
        usual / 1e3,
        len(short),
        [
            ShortKernel(
                launches.trace.name(name),
                len(own),
                float(np.median(kernel_ns[short[own]])) / 1e3,
                float(np.median(call_ns[short[own]])) / 1e3,
            )
            for name, own in commonest
        ],
        int(is_stall.sum()),
        float((call_ns[is_stall] - usual).sum()) / 1e3,
        len(spikes),
        [Spike(launches.trace.name(names[i]), int(call_ns[i]) / 1e3) for i in spikes[:_MOST_NAMED]],
    )


def _queue_depths(launches: Launches) -> Ints:
    """For each piece of work: the calls before its own whose work had not finished on its GPU."""
    depths = np.zeros(len(launches.work), np.int64)
    sent = launches.in_order_sent(np.arange(len(depths)))
    for _, in_process in groups(launches.work["process"][sent]):
        for _, on_gpu in groups(launches.work["gpu"][sent[in_process]]):
            rows = sent[in_process[on_gpu]]
            calls, first, place = np.unique(
                launches.call_of[rows], return_index=True, return_inverse=True
            )
            done = np.sort(np.maximum.reduceat(launches.work["end"][rows], first))
            finished = np.searchsorted(done, launches.calls["start"][calls], "right")
            depths[rows] = (np.arange(len(calls)) - finished)[place]
    return depths
