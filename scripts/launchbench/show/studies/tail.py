"""Single launches: their quantiles, the one after an idle spell, and the queue's depth."""

from collections.abc import Callable, Iterator
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import (
    AFTER_IDLE,
    DISTRIBUTION,
    QUEUE_DEPTH,
    Point,
    by_axis,
    by_path,
    points_of,
)
from launchbench.show.colours import colour_of
from launchbench.show.studies import canvas
from launchbench.show.text import format_brief

_QUANTILES = {"p90": "p90", "p99": "p99", "p999": "p99.9", "max": "the worst"}
_KEY = (
    f"{canvas.POINTS_KEY} A round trip is one launch into an idle stream, and a wait. Each round "
    "has its own quantiles. A graph has one node."
)
_MOST_ROWS = 16


def figures(findings: Findings) -> Iterator[Figure]:
    panels: list[Callable[[Axes], None]] = []
    if spread := points_of(findings, DISTRIBUTION):
        panels += [partial(_quantiles, spread, of_call=flag) for flag in (False, True)]
    if idle := points_of(findings, AFTER_IDLE):
        panels.append(partial(_after_idle, idle))
    if depths := points_of(findings, QUEUE_DEPTH):
        panels.append(partial(_depth, depths[:_MOST_ROWS]))
    rows = (len(panels) + 1) // 2
    figure, place = canvas.page(findings, [DISTRIBUTION, AFTER_IDLE, QUEUE_DEPTH], _KEY, 3.6 * rows)
    for number, draw in enumerate(panels, start=1):
        draw(place.add_subplot(rows, min(len(panels), 2), number))
    yield figure


def _quantiles(points: list[Point], axes: Axes, *, of_call: bool) -> None:
    launches = max(point.number("launches") for point in points)
    kind, middle = ("call", "host_ns") if of_call else ("trip", "time_ns")
    names = [middle, *(f"{kind}_{quantile}_ns" for quantile in _QUANTILES)]
    for number, point in enumerate(by_axis(points, "launches")[launches]):
        style = canvas.series_style(number, colour_of(point.path))
        canvas.draw_curve(axes, [(x, point, n) for x, n in enumerate(names)], point.path, style)
    axes.set_xticks(range(len(names)), ["median", *_QUANTILES.values()])
    what = "The call alone" if of_call else "A round trip"
    canvas.label(axes, what, f"among {launches:,} launches")
    canvas.times_on_y(axes, log=True)
    canvas.legend(axes)


def _after_idle(points: list[Point], axes: Axes) -> None:
    for number, (path, of_path) in enumerate(by_path(points).items()):
        for host, line in by_axis(of_path, "host").items():
            style = canvas.series_style(number, colour_of(path))
            style["ls"] = "--" if host == "asleep" else "-"
            canvas.draw_along(axes, line, "idle_us", "time_ns", f"{path}, host {host}", style)
    canvas.label(axes, "A round trip after an idle spell", "the GPU was idle for")
    canvas.log_x(axes, points, "idle_us", lambda us: format_brief(us * 1e3))
    canvas.times_on_y(axes, log=True)
    canvas.legend(axes)


def _depth(points: list[Point], axes: Axes) -> None:
    depths = [point.median("depth_launches") for point in points]
    axes.barh(range(len(points)), depths, 0.6, color=[colour_of(point.path) for point in points])
    for row, depth in enumerate(depths):
        canvas.write_after(axes, depth, row, f"{depth:,.0f}")
    canvas.list_rows(axes, [point.path for point in points])
    axes.set_xlim(0, 1.15 * max(*depths, 1))
    canvas.label(axes, "The queue's depth", "launches into a stalled stream before a call blocks")
