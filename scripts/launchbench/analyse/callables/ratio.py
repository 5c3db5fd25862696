"""One callable's time over another's."""

from statistics import median

from launchbench.analyse.summary import (
    MARGIN,
    PairedRatio,
    interval_of_median,
    paired_ratio,
    verdict_of,
)
from launchbench.read.callables import parts_of
from launchbench.read.results import Case


def callable_ratio(case: Case, baseline: Case) -> PairedRatio | None:
    """By round. Where that leaves the verdict open, the parts of the rounds may settle it."""
    by_round = paired_ratio(case, baseline)
    if not (by_round and by_round.interval and by_round.verdict == "inconclusive"):
        return by_round
    parts, base = parts_of(case), parts_of(baseline)
    ratios = [parts[each] / base[each] for each in parts.keys() & base.keys()]
    interval = interval_of_median(ratios)
    verdict = verdict_of(interval, MARGIN)
    if interval is None or verdict == "inconclusive":
        return by_round
    # Most parts lack a callable's own rare stall, which most rounds have and which must count.
    if not interval[0] / (1 + MARGIN) <= by_round.median <= interval[1] * (1 + MARGIN):
        return by_round
    return PairedRatio(median(ratios), interval, verdict)
