"""Medians, spread and paired ratios."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import bdtr

from launchbench.read.names import CaseName
from launchbench.read.results import Case
from launchbench.read.rows import SHORTEST_NS, Status

BASELINE = "chevron"
FLOOR = "driver"
FUSED = "fused"
REPLAY_FLOORS = {"replay": "graph_patched", "replay_pdl": "graph_patched_pdl"}
CONFIDENCE = 0.99
MARGIN = 0.01
"""The least difference that counts as one."""
CLEAR_LEAD = 1.1
"""Where a stream happens to be placed moves GPU time by less than this."""

Verdict = Literal["slower", "faster", "same", "inconclusive"]


@dataclass(frozen=True)
class Ratio:
    median: float
    interval: tuple[float, float] | None
    """Holds the true median with CONFIDENCE. None when there are too few rounds for that."""


@dataclass(frozen=True)
class PairedRatio(Ratio):
    verdict: Verdict


@dataclass(frozen=True)
class Spread:
    median: float
    quartiles: tuple[float, float] | None = None


@dataclass(frozen=True)
class Summary:
    """A figure that the data cannot give is None, never zero."""

    name: CaseName
    status: Status
    reason: str = ""
    rounds: int = 0
    median_ns: float | None = None
    quartiles_ns: tuple[float, float] | None = None
    ratio_to_chevron: PairedRatio | None = None
    ratio_to_driver: PairedRatio | None = None
    host_ns: float | None = None
    ratio_to_patched: PairedRatio | None = None
    """For a replay: against the raw calls that do the same."""
    host_ns_above_patched: float | None = None
    ratio_to_fused: PairedRatio | None = None
    ratio_to_plain: PairedRatio | None = None
    """In `anatomy`: against the same round trip with no stamps."""
    figures: dict[str, Spread] = field(default_factory=dict)

    @property
    def baseline(self) -> str:
        """What it is shown against. A kernel from a file, or a callable, has no chevrons."""
        return BASELINE if self.ratio_to_chevron else FLOOR

    @property
    def ratio_to_baseline(self) -> PairedRatio | None:
        return self.ratio_to_chevron or self.ratio_to_driver


def summarise(cases: Iterable[Case], margin: float = MARGIN) -> list[Summary]:
    by_name = {case.name: case for case in cases}
    return [_summarise(case, by_name, margin) for case in by_name.values()]


def median_and_quartiles(times: list[float]) -> tuple[float, tuple[float, float] | None]:
    lower, median, upper = np.percentile(times, [25, 50, 75]).tolist()
    return median, (lower, upper) if len(times) > 1 else None


def round_ratios(case: Case, baseline: Case) -> list[float]:
    """One for each round that both have."""
    shared = case.rounds.keys() & baseline.rounds.keys()
    return [case.rounds[number] / baseline.rounds[number] for number in shared]


def round_differences(times: dict[int, float], less: dict[int, float]) -> list[float]:
    return [times[number] - less[number] for number in times.keys() & less.keys()]


def paired_ratio(case: Case, baseline: Case | None, margin: float = MARGIN) -> PairedRatio | None:
    """The median of round-by-round ratios, in which a drift that both share cancels."""
    if baseline is None or baseline.status != "measured":
        return None
    return median_ratio(round_ratios(case, baseline), margin)


def median_ratio(ratios: list[float], margin: float = MARGIN) -> PairedRatio | None:
    if not ratios:
        return None
    interval = interval_of_median(ratios)
    return PairedRatio(float(np.median(ratios)), interval, verdict_of(interval, margin))


def interval_of_median(values: list[float]) -> tuple[float, float] | None:
    """The sign test's, which assumes nothing about the shape of the noise."""
    ordered = sorted(values)
    binomial_tails = bdtr(np.arange(len(ordered)), len(ordered), 0.5)
    outside = int(np.count_nonzero(binomial_tails <= (1 - CONFIDENCE) / 2))
    return (ordered[outside - 1], ordered[-outside]) if outside else None


def verdict_of(interval: tuple[float, float] | None, margin: float) -> Verdict:
    """What the whole interval of a ratio agrees on."""
    if interval is None:
        return "inconclusive"
    (low, high), least, most = interval, 1 / (1 + margin), 1 + margin
    if low > most:
        return "slower"
    if high < least:
        return "faster"
    return "same" if least <= low and high <= most else "inconclusive"


def _host_ns_above(case: Case, floor: Case | None) -> float | None:
    if floor is None or floor.status != "measured":
        return None
    return _median(round_differences(case.host_rounds, floor.host_rounds))


def _median(values: list[float]) -> float | None:
    return float(np.median(values)) if values else None


def _summarise(case: Case, by_name: dict[CaseName, Case], margin: float) -> Summary:
    if case.status != "measured":
        return Summary(case.name, case.status, case.reason)
    if not case.rounds:
        stored = dict(case.stored_figures)
        return Summary(
            case.name,
            case.status,
            median_ns=case.stored_median_ns,
            host_ns=stored.pop("host_ns", None),
            figures={name: Spread(value) for name, value in stored.items()},
        )

    def beside(path: str) -> Case | None:
        return by_name.get(case.name._replace(path=path))

    median, quartiles = median_and_quartiles(list(case.rounds.values()))
    patched = beside(REPLAY_FLOORS.get(case.name.path, ""))
    plain = {n: ns for n, ns in case.figures.get("plain_ns", {}).items() if ns >= SHORTEST_NS}
    return Summary(
        case.name,
        case.status,
        rounds=len(case.rounds),
        median_ns=median,
        quartiles_ns=quartiles,
        ratio_to_chevron=paired_ratio(case, beside(BASELINE), margin),
        ratio_to_driver=paired_ratio(case, beside(FLOOR), margin),
        host_ns=_median(list(case.host_rounds.values())),
        ratio_to_patched=paired_ratio(case, patched, margin),
        host_ns_above_patched=_host_ns_above(case, patched),
        ratio_to_fused=paired_ratio(case, beside(FUSED), margin),
        ratio_to_plain=paired_ratio(case, Case(case.name, rounds=plain), margin),
        figures={
            name: Spread(*median_and_quartiles(list(rounds.values())))
            for name, rounds in case.figures.items()
        },
    )
