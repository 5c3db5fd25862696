"""The brief screen's table as bars, small enough to read at the width of a README."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from launchbench.show.bars import draw_measured
from launchbench.show.brief.excerpt import MEASURES, Excerpt, plain_name_of, why_no_time
from launchbench.show.frame import new_figure
from launchbench.show.text import format_ns, shortened

_INCHES = 8.5
_ROOM_FOR_LABELS = 1.22
_KEY = "Bars: median of rounds; shorter is better. Error bars: interquartile range."


def brief_figure(excerpt: Excerpt) -> Figure:
    columns = min(len(excerpt.suites), 2)
    rows = math.ceil(len(excerpt.suites) / columns)
    figure = new_figure(
        excerpt.findings,
        f"What a launch of the kernel '{shortened(excerpt.kernel, 60)}' costs",
        f"{_KEY} {excerpt.describe_graph()}",
        rows * (0.6 + 0.28 * len(excerpt.paths)),
        inches=_INCHES,
    )
    for place, suite in enumerate(excerpt.suites):
        axes = figure.add_subplot(rows, columns, place + 1)
        _draw_panel(axes, excerpt, suite)
        axes.tick_params(labelleft=place % columns == 0)
    return figure


def _draw_panel(axes: Axes, excerpt: Excerpt, suite: str) -> None:
    cases = [excerpt.case(suite, path) for path in excerpt.paths]
    draw_measured(axes, {row: case for row, case in enumerate(cases) if case and case.median_ns})
    ends = []
    for row, case in enumerate(cases):
        median = case and case.median_ns
        ends.append(case.quartiles_ns[1] if case and case.quartiles_ns else median or 0)
        label = format_ns(median) if median else why_no_time(case)
        axes.annotate(
            label, (ends[-1], row), (5, 0), textcoords="offset points", va="center", fontsize=10
        )
    axes.set_title(f"{MEASURES[suite]} (ns)", loc="left", fontsize=11, fontweight="bold")
    axes.set_yticks(range(len(cases)), list(map(plain_name_of, excerpt.paths)), fontsize=10)
    axes.set_ylim(len(cases) - 0.2, -0.6)
    axes.set_xlim(0, max(ends) * _ROOM_FOR_LABELS or 1)
    axes.set_xticks([])
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
