"""How long one step's work would take as a graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from launchbench.analyse.trace.branches import longest_path
from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.launches import Launches, Role
from launchbench.analyse.trace.percentile import percentile_of
from launchbench.analyse.trace.step_calls import StepCalls
from launchbench.read.calibration import Calibration
from launchbench.read.traces.model import Ints, Kind

# Caches and clocks differ between a graph and the traced run.
_KERNEL_DRIFT = 0.15
# Work that waited this long in its queue ran as early as it could, however fast the host.
_WELL_AHEAD_NS = 50_000
# A graph's launch is among a framework's cheapest calls, which add 3.5 to 6 us to the driver's.
_LONGEST_GRAPH_DISPATCH_NS = 5_000
_PROFILER_SLOWDOWN = 2
_SHORT_PERCENTILE = 25


@dataclass(frozen=True)
class Prediction:
    ns: float
    low_ns: float
    high_ns: float
    host_ns: float
    """The part of `ns` that the host's own work adds."""
    overlap_ns: float
    """What `ns` saves by running branches side by side that were not traced so."""
    waits_ns: float = 0
    """The part of `ns` that the host's waits add."""


def predict(
    launches: Launches,
    rows: Ints,
    calls: StepCalls,
    held_ns: int,
    calibration: Calibration,
    held_in_pauses_ns: int = 0,
) -> Prediction:
    """`rows` are in the order sent. For `held_ns`, queued work waited for something unseen."""
    work, call_of = launches.work[rows], launches.call_of[rows]
    gpu = launches.trace.gpus.get(int(work["gpu"][0]))
    multiprocessors = max((gpu and gpu.multiprocessors) or calibration.multiprocessors, 1)
    traced, busy = launches.run_times(rows), Intervals.of(work)
    overlap = busy.total / max(int(traced.sum()), 1)  # Below 1 where work ran side by side.
    was_ahead = np.median(work["start"] - launches.calls["end"][call_of]) > _WELL_AHEAD_NS
    stream_waits = calls.inside[launches.roles[calls.inside] == Role.STREAM_WAIT]
    # Only from kernel to kernel is a graph's edge shorter than the gap between queued launches.
    is_transfer = np.isin(work["kind"], (Kind.COPY, Kind.SET))
    edges_ns = calibration.launch_ns * np.r_[False, is_transfer[1:] | is_transfer[:-1]]

    def as_nodes(node_ns: float) -> NDArray[np.float64]:
        node = np.maximum(traced + node_ns, calibration.shortest_node_ns) + edges_ns
        return np.asarray(np.where(work["kind"] == Kind.GRAPH, traced, node), np.float64)

    def as_traced(node_ns: float) -> float:
        return overlap * float(as_nodes(node_ns).sum())

    def as_branches(node_ns: float) -> float:
        if was_ahead:
            return as_traced(node_ns)
        times = as_nodes(node_ns)
        filled = float((times * np.minimum(work["blocks"] / multiprocessors, 1)).sum())
        waits_before = np.searchsorted(stream_waits, call_of)
        longest = longest_path(work, times, waits_before, calibration.launch_ns)
        return min(max(longest, filled), as_traced(node_ns))

    between_ns = calibration.launch_ns
    if calls.waits_at_end:
        # The GPU is idle while the host turns round, and launches the graph as it would a kernel.
        dispatch_ns = min(calls.dispatch_ns / _PROFILER_SLOWDOWN, _LONGEST_GRAPH_DISPATCH_NS)
        between_ns = calibration.wait_ns + dispatch_ns
    kept_ns = calibration.wait_ns * calls.waits_inside + between_ns + held_ns
    branches_ns = as_branches(calibration.node_ns)
    gpu_ns = branches_ns + kept_ns
    # A host that never waits does its own work while the graph runs.
    host_ns = max(calls.pauses.total - gpu_ns, 0)
    if calls.waits_at_end or calls.waits_inside:
        host_ns = max(host_ns, (calls.pauses - busy).total - held_in_pauses_ns)
    return Prediction(
        gpu_ns + host_ns,
        as_branches(calibration.node_low_ns) * (1 - _KERNEL_DRIFT),
        (as_traced(calibration.node_high_ns) + kept_ns + host_ns) * (1 + _KERNEL_DRIFT),
        host_ns,
        as_traced(calibration.node_ns) - branches_ns,
        calibration.wait_ns * calls.waits_inside + between_ns * calls.waits_at_end,
    )


def short_kernel_us(launches: Launches, rows: Ints) -> float:
    """What a kernel with next to no work takes in this program."""
    return percentile_of(launches.run_times(rows), _SHORT_PERCENTILE) / 1e3
