"""One callable's time over another's."""

from launchbench.analyse.summary import MARGIN, PairedRatio, median_ratio, paired_ratio
from launchbench.read.callables import parts_of
from launchbench.read.results import Case


def callable_ratio(case: Case, baseline: Case) -> PairedRatio | None:
    """By round. Where that leaves the verdict open, the parts of the rounds may settle it."""
    by_round = paired_ratio(case, baseline)
    if not (by_round and by_round.interval and by_round.verdict == "inconclusive"):
        return by_round
    parts, base = parts_of(case), parts_of(baseline)
    by_part = median_ratio([parts[each] / base[each] for each in parts.keys() & base.keys()])
    if not (by_part and by_part.interval) or by_part.verdict == "inconclusive":
        return by_round
    # Most parts lack a callable's own rare stall, which most rounds have and which must count.
    low, high = by_part.interval
    return by_part if low / (1 + MARGIN) <= by_round.median <= high * (1 + MARGIN) else by_round
