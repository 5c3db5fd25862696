"""What the studies' figures are made of: a page with its answer, and curves along an axis."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import Part, Point, along, by_path
from launchbench.show.answers import answer
from launchbench.show.colours import colour_of
from launchbench.show.frame import new_figure
from launchbench.show.text import format_brief, shortened, suite_title

POINTS_KEY = "Points: median of rounds. Error bars: interquartile range."
SERIES_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#000000", "#56b4e9")
_MARKERS = "osD^vPX"
_MOST_TICKS = 11
_MOST_IN_LEGEND = 12


def page(
    findings: Findings, parts: Sequence[Part], key: str, height: float
) -> tuple[Figure, SubFigure]:
    """The whole figure, and the place for its panels."""
    suite = parts[0].suite
    sentences = [sentence for part in parts for sentence in answer(findings, part)]
    lines = textwrap.wrap(shortened(" ".join(sentences), 700), 135)
    cases = [case for name, case in findings.cases.items() if name.suite == suite]
    if unmeasured := [case for case in cases if case.status != "measured"]:
        first = unmeasured[0]
        key += f" Not measured: {len(unmeasured)}, such as {first.name}: {first.reason}"
    figure = new_figure(findings, suite_title(suite), key, height + 0.2 * len(lines))
    panels = figure.subfigures(squeeze=False)[0][0]
    panels.suptitle("\n".join(lines), fontsize=10)
    return figure, panels


def label(axes: Axes, title: str, x: str = "", y: str = "") -> None:
    axes.set_title(textwrap.fill(shortened(title, 140), 70), loc="left", fontsize=10)
    axes.set_xlabel(x)
    axes.set_ylabel(y)
    axes.spines[["top", "right"]].set_visible(False)


def legend(axes: Axes, **place: Any) -> None:
    handles, names = axes.get_legend_handles_labels()
    if handles:
        shown = [shortened(name, 40) for name in names[:_MOST_IN_LEGEND]]
        axes.legend(handles[:_MOST_IN_LEGEND], shown, frameon=False, **place)


def series_style(number: int, colour: str | None = None) -> dict[str, Any]:
    """Hollow markers of several shapes, so that curves which coincide all show."""
    return {
        "color": colour or SERIES_COLOURS[number % len(SERIES_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markerfacecolor": "none",
        "markersize": 5.5,
        "capsize": 2,
    }


def draw_curve(
    axes: Axes, places: Sequence[tuple[float, Point, str]], name: str, style: dict[str, Any]
) -> None:
    """Each place is an x, a point and its figure. One that the point lacks is left out."""
    spreads = [(x, point.figures[figure]) for x, point, figure in places if figure in point.figures]
    if not spreads:
        return
    medians = [spread.median for _, spread in spreads]
    spans = [spread.quartiles or (spread.median, spread.median) for _, spread in spreads]
    errors = [
        [abs(span[side] - median) for median, span in zip(medians, spans, strict=True)]
        for side in (0, 1)
    ]
    axes.errorbar([x for x, _ in spreads], medians, errors, label=name, **style)


def draw_along(
    axes: Axes, points: list[Point], axis: str, figure: str, name: str, style: dict[str, Any]
) -> None:
    draw_curve(axes, [(p.number(axis), p, figure) for p in along(points, axis)], name, style)


def draw_paths(axes: Axes, points: list[Point], axis: str, figure: str = "time_ns") -> None:
    for number, (path, line) in enumerate(by_path(points).items()):
        draw_along(axes, line, axis, figure, path, series_style(number, colour_of(path)))


def log_x(
    axes: Axes, points: list[Point], axis: str, form: Callable[[int], str] = "{:,}".format
) -> None:
    """Ticks at the measured values. A 0 sits one step to the left of the rest."""
    values = sorted({point.number(axis) for point in points})
    if values[0] == 0:
        step = values[1] if values[1:] else 1
        axes.set_xscale("symlog", linthresh=step, linscale=0.45)
        axes.set_xlim(-0.3 * step, 1.4 * max(values[-1], step))
    else:
        axes.set_xscale("log")
    shown = values[:: -(-len(values) // _MOST_TICKS)]
    axes.set_xticks(shown, map(form, shown))
    axes.set_xticks([], minor=True)


def times_on_y(axes: Axes, *, log: bool = False) -> None:
    """Call it when every panel that shares the axis is drawn."""
    if log and axes.dataLim.y1 > 0:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda ns, _: format_brief(ns)))
    axes.grid(axis="y", color="#eeeeee")


def list_rows(axes: Axes, names: Sequence[str]) -> None:
    """For bars from the top down."""
    axes.set_yticks(range(len(names)), [shortened(name, 36) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def write_after(axes: Axes, x: float, row: float, text: str) -> None:
    axes.annotate(text, (x, row), (5, 0), textcoords="offset points", va="center", fontsize=8.5)


def times_on_x(axes: Axes, longest: float) -> None:
    axes.set_xlim(0, 1.18 * longest if longest > 0 else 1)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ns, _: format_brief(ns)))
    axes.locator_params(axis="x", nbins=6)
