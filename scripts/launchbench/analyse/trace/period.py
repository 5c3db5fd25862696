"""Finds what repeats in a sequence, despite set-up before it and odd items within."""

import numpy as np
from scipy import fft

from launchbench.analyse.trace.intervals import Intervals, expand
from launchbench.read.traces.model import Ints

_CANDIDATES = 100
_LEAST_COVERED = 0.5
# A longer period must explain this much more of the sequence than a shorter one.
_WORTH_MORE = 1.002


def repeats(symbols: Ints, favoured: Ints) -> tuple[Ints, int] | None:
    """Where each repeat starts, and their length. One starts on a `favoured` index if it can."""
    best, best_runs = 0, Intervals.between(0, 0)
    covered = 0.0
    for period in _likely_periods(symbols):
        runs = _runs(symbols, period)
        if (total := Intervals.covering(runs.starts, runs.ends).total) > covered * _WORTH_MORE:
            best, best_runs, covered = period, runs, total
    if not best or covered < _LEAST_COVERED * len(symbols):
        return None

    # A run can begin inside the last repeat of the run before.
    firsts = np.maximum(best_runs.starts, np.r_[0, best_runs.ends[:-1]])
    next_favoured = np.r_[favoured, len(symbols) + best][np.searchsorted(favoured, firsts)]
    firsts = np.where(next_favoured < firsts + best, next_favoured, firsts)
    counts = np.maximum(best_runs.ends - firsts, 0) // best
    return np.repeat(firsts, counts) + best * expand(np.zeros_like(counts), counts), best


def _likely_periods(symbols: Ints) -> list[int]:
    """The shifts under which the sequence most resembles itself, shortest first."""
    size = len(symbols)
    if size < 2:
        return []
    # With its own direction for each symbol, equal ones add up and others cancel out.
    distinct, codes = np.unique(symbols, return_inverse=True)
    angles = np.random.default_rng(0).permutation(len(distinct)) * (2 * np.pi / len(distinct))
    spectrum = fft.fft(np.exp(1j * angles)[codes], fft.next_fast_len(2 * size))
    shifts = np.arange(1, size // 2 + 1)
    matches = fft.ifft(np.abs(spectrum) ** 2)[shifts].real
    # By their rate, for a long period, and by their number, for a short one among its multiples.
    scores = np.round(matches / (size - shifts), 9), matches
    best = (np.argsort(-score, kind="stable")[: _CANDIDATES // 2] for score in scores)
    return sorted({int(shifts[index]) for indices in best for index in indices})


def _runs(symbols: Ints, period: int) -> Intervals:
    """The stretches that hold two repeats or more. Neighbours can overlap."""
    agrees = np.r_[False, symbols[period:] == symbols[:-period], False]
    edges = np.flatnonzero(agrees[1:] != agrees[:-1])
    starts, ends = edges[::2], edges[1::2]
    is_long = ends - starts >= period
    return Intervals(starts[is_long], ends[is_long] + period)
