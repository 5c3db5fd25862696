"""Each loop's total time on every path, against chevrons."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import WHOLE_LOOP, Point, by_path, points_of
from launchbench.show.colours import colour_of
from launchbench.show.studies.canvas import label, legend, page, series_style
from launchbench.show.text import format_brief

_KEY = "Points: median of round-by-round ratios. Making a graph is timed; destroying it is not."
_MOST_ROWS = 60


def _row_of(point: Point) -> str:
    branches = point.settings.get("branches", 1)
    return (
        f"{point.number('steps')} x {point.number('length')} x {format_brief(point.number('ns'))}"
        f", {point.number('changing')} changing{', waits' * point.number('wait')}"
        + f", {branches} branches" * (branches != 1)
        + ", new shapes" * (point.settings.get("shapes") == 0)
    )


def _is_varied(point: Point) -> bool:
    return any(point.settings.get(axis, 1) != 1 for axis in WHOLE_LOOP.optional)


def figures(findings: Findings) -> Iterator[Figure]:
    """Loops of one chain, then those with branches or new shapes."""
    points = points_of(findings, WHOLE_LOOP)
    varied = [point for point in points if _is_varied(point)]
    plain = [point for point in points if not _is_varied(point)]
    if plain or not varied:
        yield _figure(findings, plain)
    if varied:
        yield _figure(findings, varied)


def _figure(findings: Findings, points: list[Point]) -> Figure:
    rows = list(dict.fromkeys(map(_row_of, points)))[:_MOST_ROWS]
    figure, panels = page(findings, [WHOLE_LOOP], _KEY, 1.5 + 0.17 * len(rows))
    axes = panels.subplots()
    for number, (path, line) in enumerate(by_path(points).items()):
        shown = [
            (ratio.median, rows.index(_row_of(point)))
            for point in line
            if (ratio := point.case.ratio_to_chevron) and _row_of(point) in rows
        ]
        if shown:
            style = series_style(number, colour_of(path))
            ratios, places = zip(*shown, strict=True)
            axes.errorbar(ratios, places, linestyle="none", label=path, **style)
    axes.set_yticks(range(len(rows)), rows, fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlim(left=0)
    axes.grid(axis="y", color="#eeeeee")
    label(
        axes, "steps x kernels x their time", "total time over that of chevrons (lower is better)"
    )
    legend(axes, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
