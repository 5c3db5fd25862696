"""How much a time differs between separate runs, whose rounds cannot be paired."""

import math
from collections.abc import Sequence
from itertools import product
from statistics import fmean, median, variance
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from launchbench.analyse.summary import CONFIDENCE, Ratio, Verdict, verdict_of

# With fewer, Student's interval over runs is too wide to show anything.
RUNS_FOR_SCATTER = 6
# How far a host drifts within a second. A change that no interval confirms must clear this too.
DRIFT = 0.3
_TRIMMED = 0.2
_WIDEST_LOG = 100.0


class Estimate(NamedTuple):
    """The logarithm of one run's figure, so that a difference is a ratio."""

    centre: float
    variance: float = 0.0
    freedom: int = 0
    """Degrees of freedom: 0 if the spread is unknown."""
    span: tuple[float, float] | None = None
    """The least and the most of the rounds that count. None if they are not known."""


def from_samples(samples: Sequence[float]) -> Estimate:
    """Yuen's trimmed mean, which a disturbed round does not move.

    scipy's `ttest_ind` has it for two lists of samples, but a run may hold aggregates alone.
    """
    logs = np.sort(np.log(samples))
    cut = int(_TRIMMED * len(logs))
    kept = logs[cut : len(logs) - cut]
    span, freedom = (float(kept[0]), float(kept[-1])), len(kept) - 1
    if not freedom:
        return Estimate(span[0])
    squares = float(logs.clip(*span).var()) * len(logs)
    return Estimate(float(kept.mean()), squares / len(kept) / freedom, freedom, span)


def from_statistics(mean: float, deviation: float, count: int) -> Estimate:
    centre, relative = math.log(mean), deviation / mean
    reach = relative * (count - 1) / math.sqrt(count)  # Samuelson's bound on any one sample.
    return Estimate(centre, relative**2 / count, count - 1, (centre - reach, centre + reach))


def typical(runs: Sequence[Estimate]) -> float:
    return math.exp(fmean(run.centre for run in runs))


def change(old: Sequence[Estimate], new: Sequence[Estimate]) -> Ratio:
    """New over old."""
    ratio = typical(new) / typical(old)
    if len(old) + len(new) >= RUNS_FOR_SCATTER:
        return Ratio(ratio, _between_runs(old, new))
    if not all(any(run.freedom for run in side) for side in (old, new)):
        return Ratio(ratio, None)
    # Too few runs to learn their scatter from, so every pair of them must agree.
    pairs = product(_with_spread(old), _with_spread(new))
    return Ratio(ratio, _covering([_between_rounds(*pair) for pair in pairs]))


def cautious(first: Ratio, second: Ratio) -> Ratio:
    """As much of a change as both show, with an interval that holds both."""
    smaller = median([first.median, 1.0, second.median])
    if first.interval is None or second.interval is None:
        return Ratio(smaller, None)
    return Ratio(smaller, _covering([first.interval, second.interval]))


def verdict(
    ratio: Ratio, old: Sequence[Estimate], new: Sequence[Estimate], margin: float
) -> Verdict:
    """`ratio` is the change from `old` to `new`."""
    if (settled := verdict_of(ratio.interval, margin)) != "inconclusive":
        return settled
    # Two or three repetitions give an interval so wide that it would hide a tripling.
    gap = math.log((1 + margin) * (1 + DRIFT))
    (old_least, old_most), (new_least, new_most) = _span(old), _span(new)
    if new_least - old_most > gap:
        return "slower"
    return "faster" if old_least - new_most > gap else "inconclusive"


def _span(runs: Sequence[Estimate]) -> tuple[float, float]:
    return _covering([run.span or (run.centre, run.centre) for run in runs])


def _with_spread(runs: Sequence[Estimate]) -> list[Estimate]:
    """A run cut short after one round is taken as one round of its side's noisiest run."""
    of_a_round, freedom = max(
        (run.variance * (run.freedom + 1), run.freedom) for run in runs if run.freedom
    )
    return [run if run.freedom else Estimate(run.centre, of_a_round, freedom) for run in runs]


def _between_runs(old: Sequence[Estimate], new: Sequence[Estimate]) -> tuple[float, float]:
    """Student's interval, with each run as one sample."""
    sides = [[run.centre for run in side] for side in (old, new)]
    freedom = len(old) + len(new) - 2
    pooled = sum(variance(side) * (len(side) - 1) for side in sides if len(side) > 1) / freedom
    difference = fmean(sides[1]) - fmean(sides[0])
    return _interval(difference, pooled * (1 / len(old) + 1 / len(new)), freedom)


def _between_rounds(old: Estimate, new: Estimate) -> tuple[float, float]:
    """Welch's interval."""
    total = old.variance + new.variance
    shares = sum((run.variance / total) ** 2 / run.freedom for run in (old, new)) if total else 1
    return _interval(new.centre - old.centre, total, 1 / shares)


def _interval(difference: float, its_variance: float, freedom: float) -> tuple[float, float]:
    reach = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(its_variance)
    reach = min(reach, _WIDEST_LOG)
    return math.exp(difference - reach), math.exp(difference + reach)


def _covering(intervals: list[tuple[float, float]]) -> tuple[float, float]:
    return min(low for low, _ in intervals), max(high for _, high in intervals)
