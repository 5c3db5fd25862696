"""One panel: a bar for each path."""

import math
import textwrap
from collections.abc import Sequence
from os.path import commonprefix

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from launchbench.analyse.foreign import Timing
from launchbench.analyse.summary import Summary
from launchbench.show.colours import colour_of
from launchbench.show.text import format_judged, format_ns, shortened

_ROOM_FOR_LABELS = 2.5


def name_labels(names: Sequence[str], width: int) -> list[str]:
    """Names that would be cut to one label show the place where they differ."""
    labels = [shortened(name, width, keep_end=True) for name in names]

    def distinct(name: str, label: str) -> str:
        alike = [other for other, its in zip(names, labels, strict=True) if its == label]
        shared = [len(commonprefix([name, other])) for other in alike if other != name]  # noqa: RUF071
        if not shared:
            return label
        head = width // 4
        return shortened(f"{name[:head]}...{name[max(head, max(shared) - head) :]}", width)

    return list(map(distinct, names, labels))


def medians_and_errors(
    cases: Sequence[Summary | Timing | None],
) -> tuple[list[float], list[list[float]]]:
    """As `errorbar` takes them. NaN leaves a gap where a case has no figure."""
    medians = [(case and case.median_ns) or math.nan for case in cases]
    spans = [(case and case.quartiles_ns) or (math.nan, math.nan) for case in cases]
    below = [median - span[0] for median, span in zip(medians, spans, strict=True)]
    above = [span[1] - median for median, span in zip(medians, spans, strict=True)]
    return medians, [below, above]


def draw_bars(axes: Axes, title: str, paths: list[str], cases: list[Summary | None]) -> None:
    draw_measured(axes, {row: c for row, c in enumerate(cases) if c and c.median_ns is not None})
    ends = [_label_row(axes, row, case) for row, case in enumerate(cases)]
    axes.set_title(textwrap.fill(shortened(title, 110), 56), loc="left", fontsize=10)
    axes.set_yticks(range(len(paths)), [shortened(path, 28) for path in paths])
    axes.set_ylim(len(paths) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("ns per kernel (lower is better)")
    axes.set_xlim(0, max(ends) * _ROOM_FOR_LABELS or 1)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    if not any(ends):
        axes.set_xticks([])


def draw_measured(axes: Axes, by_row: dict[int, Summary]) -> None:
    """All in one call, since matplotlib's cost is by the call."""
    rows, cases = list(by_row), list(by_row.values())
    medians, errors = medians_and_errors(cases)
    axes.barh(rows, medians, 0.7, color=[colour_of(case.name.path) for case in cases])
    axes.errorbar(medians, rows, xerr=errors, fmt="none", ecolor="black", capsize=2)


def _label_row(axes: Axes, row: int, case: Summary | None) -> float:
    """Returns how far the row reaches."""
    if case is None or case.median_ns is None:
        why = "not run" if case is None else f"{case.status}: {case.reason}"
        failed = case is not None and case.status == "error"
        _label(axes, shortened(why, 58), 0, row, "#b2182b" if failed else "#666666")
        return 0
    median = case.median_ns
    upper = case.quartiles_ns[1] if case.quartiles_ns else median
    paired = case.ratio_to_baseline
    ratio = f"  {format_judged(paired)}" if paired and case.name.path != case.baseline else ""
    _label(axes, format_ns(median) + ratio, upper, row, "black")
    return upper


def _label(axes: Axes, text: str, x: float, row: int, colour: str) -> None:
    axes.annotate(
        text, (x, row), (5, 0), textcoords="offset points", va="center", fontsize=8, color=colour
    ).set_in_layout(False)
