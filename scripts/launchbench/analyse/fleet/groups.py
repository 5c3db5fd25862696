"""Sorts runs into groups of like machines, and finds those that stand out in their group."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Any

from launchbench.analyse.fleet.digest import Digest
from launchbench.analyse.machines import KEYS, as_text

THRESHOLD = 0.15
LEAST_RUNS = 3
"""Of two that differ, neither is the odd one."""
DEVIATIONS = 5
LEAST_NS = 50
"""A graph's share of one launch call is a few clock readings, and moves by half for nothing."""

_KIND = "gpu_name", "cpu_model"
_IDENTITY = "host_name", "gpu_pci_bus_id"
_DESCRIPTION = [
    *(key for key in KEYS if key not in _KIND + _IDENTITY),
    "gpu_sm_clock_mhz",
    "gpu_memory_clock_mhz",
    "gpu_memory_mib",
    "launchbench_version",
]
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Typical:
    median_ns: float
    runs: int
    deviation: float
    """Of the logarithms of the runs' times, robustly."""


@dataclass(frozen=True)
class Departure:
    case: str
    time_ns: float
    typical_ns: float

    @property
    def ratio(self) -> float:
        return self.time_ns / self.typical_ns


@dataclass(frozen=True)
class Outlier:
    run: Digest
    departures: list[Departure]
    """The slow ones first, and of those the largest."""
    differences: list[str]


@dataclass(frozen=True)
class Group:
    name: str
    runs: list[Digest]
    typical: dict[str, Typical]
    outliers: list[Outlier]

    def distance(self, run: Digest) -> float:
        """How far a run lies from the group's medians."""
        ratios = [time.median / self.typical[case].median_ns for case, time in run.times.items()]
        return sum(abs(math.log(ratio)) for ratio in ratios) / len(ratios) if ratios else math.inf


def groups_of(runs: list[Digest], threshold: float = THRESHOLD) -> list[Group]:
    """The largest first, and otherwise in the order given."""
    by_kind: dict[str, list[Digest]] = defaultdict(list)
    for run in runs:
        kind = " with ".join(as_text(run.context[key]) for key in _KIND if run.context.get(key))
        # Apart, so that a user's runs are judged among themselves.
        by_kind[f"the recorded {kind}" if run.is_recorded else kind or "unknown machine"].append(
            run
        )
    groups = [_group(kind, members, threshold) for kind, members in by_kind.items()]
    return sorted(groups, key=lambda group: -len(group.runs))


def _group(name: str, runs: list[Digest], threshold: float) -> Group:
    logs: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        for case, time in run.times.items():
            logs[case].append(math.log(time.median))
    typical = {case: _typical(values) for case, values in logs.items()}
    usual = _usual_description(runs)
    outliers = [
        Outlier(run, departures, _differences(run.context, usual))
        for run in runs
        if (departures := _departures(run, typical, threshold))
    ]
    outliers.sort(key=lambda outlier: -outlier.departures[0].ratio)
    return Group(name, runs, typical, outliers)


def _typical(logs: list[float]) -> Typical:
    centre = median(logs)
    deviation = _MAD_TO_DEVIATION * median(abs(value - centre) for value in logs)
    return Typical(math.exp(centre), len(logs), deviation)


def _departures(run: Digest, typical: dict[str, Typical], threshold: float) -> list[Departure]:
    found = []
    for case, time in run.times.items():
        usual = typical[case]
        gap = abs(math.log(time.median / usual.median_ns))
        if (
            usual.runs >= LEAST_RUNS
            and gap > max(math.log1p(threshold), DEVIATIONS * usual.deviation)
            and abs(time.median - usual.median_ns) >= LEAST_NS
            and not time.low <= usual.median_ns <= time.high
        ):
            found.append(Departure(case, time.median, usual.median_ns))
    return sorted(found, key=lambda each: (each.ratio < 1, -abs(math.log(each.ratio))))


def _described(context: dict[str, Any]) -> dict[str, str]:
    values = {key: context.get(key) for key in _DESCRIPTION}
    if isinstance(variables := values["cuda_environment"], dict):
        # This one differs from rank to rank by design.
        values["cuda_environment"] = {
            name: value for name, value in variables.items() if name != "CUDA_VISIBLE_DEVICES"
        }
    return {key: as_text(value) for key, value in values.items() if value is not None}


def _usual_description(runs: list[Digest]) -> dict[str, str]:
    """What more than half of the runs say."""
    counts = Counter(pair for run in runs for pair in _described(run.context).items())
    return {key: value for (key, value), count in counts.items() if 2 * count > len(runs)}


def _differences(context: dict[str, Any], usual: dict[str, str]) -> list[str]:
    return [
        f"{key} is {value}, where most have {usual[key]}"
        for key, value in _described(context).items()
        if usual.get(key, value) != value
    ]
