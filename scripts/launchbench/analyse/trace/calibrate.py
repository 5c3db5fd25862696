"""Holds a traced run of our own kernels against an untraced one."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from launchbench.analyse.summary import BASELINE, summarise
from launchbench.analyse.trace.launches import join
from launchbench.analyse.trace.ranges import SenderIndex, ranges_by_name
from launchbench.errors import LaunchbenchError
from launchbench.read.calibration import Calibration
from launchbench.read.names import CaseName
from launchbench.read.results import Results
from launchbench.read.traces.model import Trace

TRACED_CASES = f"^(enqueue|round_trip)/.*/count$|^enqueue/{BASELINE}/"
UNTRACED_CASES = f"{TRACED_CASES}|^throughput/(graph/|graph_single/count)"


@dataclass(frozen=True)
class Slowdown:
    name: str
    untraced_ns: float
    traced_ns: float
    ratio: float


def slowdowns(untraced: Results, traced: Results) -> list[Slowdown]:
    before = _medians(untraced)
    return [
        Slowdown(str(name), before[name], ns, ns / before[name])
        for name, ns in _medians(traced).items()
        if name in before
    ]


def calibrate(untraced: Results, trace: Trace) -> Calibration:
    medians = _medians(untraced)

    def time_of(suite: str, path: str, kernel: str = "count") -> float:
        if (name := CaseName(suite, path, kernel)) not in medians:
            raise LaunchbenchError(f"cannot calibrate: {name} was not measured")
        return medians[name]

    as_nodes = {kernel: time_of("throughput", "graph", kernel) for kernel in _kernels(medians)}
    offsets = [as_nodes[kernel] - ns for kernel, ns in _traced_ns(trace, list(as_nodes)).items()]
    node = time_of("throughput", "graph")
    return Calibration(
        str(untraced.context.get("gpu_name")),
        untraced.context.get("gpu_multiprocessors", 1),
        round(median(offsets)),
        round(min(offsets)),
        round(max(offsets)),
        round(min(as_nodes.values())),
        round(max(time_of("throughput", "graph_single") - node, 0)),
        round(max(time_of("round_trip", "graph") - node, 0)),
    )


def _medians(run: Results) -> dict[CaseName, float]:
    return {case.name: case.median_ns for case in summarise(run.cases) if case.median_ns}


def _kernels(medians: dict[CaseName, float]) -> list[str]:
    return [name.kernel for name in medians if (name.suite, name.path) == ("enqueue", BASELINE)]


def _traced_ns(trace: Trace, kernels: list[str]) -> dict[str, float]:
    launches, ranges = join(trace), ranges_by_name(trace)
    index = SenderIndex(launches, np.flatnonzero(launches.is_kernel), "thread")
    timed = index.within(ranges.get("timed", trace.ranges[:0])).rows
    times = {}
    for kernel in kernels:
        case = f"enqueue/{BASELINE}/{kernel}"
        rows = np.intersect1d(timed, index.within(ranges.get(case, trace.ranges[:0])).rows)
        if not rows.size:
            raise LaunchbenchError(f"cannot calibrate: the report has no kernels of {case}")
        times[kernel] = float(np.median(launches.run_times(rows)))
    return times
