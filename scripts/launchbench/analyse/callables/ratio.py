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
    """Pairs the parts of rounds where both have them, since a disturbance spoils few of those.

    Most parts also lack a rare stall of the callable's own. The rounds then disagree, and stand.
    """
    by_round = paired_ratio(case, baseline)
    parts, base = parts_of(case), parts_of(baseline)
    ratios = [parts[each] / base[each] for each in parts.keys() & base.keys()]
    if not (ratios and by_round and by_round.interval):
        return by_round
    low, high = by_round.interval
    if not low <= median(ratios) <= high:
        return by_round
    interval = interval_of_median(ratios)
    return PairedRatio(median(ratios), interval, verdict_of(interval, MARGIN))
