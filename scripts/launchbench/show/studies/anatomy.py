"""One launch on a time line: for each path, and for each way to wait."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import ANATOMY, Point, by_axis, by_path, points_of
from launchbench.show.studies.canvas import label, list_rows, page, times_on_x, write_after
from launchbench.show.text import format_brief

_PHASES = {
    "the host is in the call": "#0072b2",
    "the launch is on its way": "#c6dbef",
    "the kernel runs": "#d55e00",
    "the news is on its way, until the host wakes": "#d9d9d9",
}
_KEY = (
    "Medians of rounds, for a kernel that adds to a counter and reads the GPU's timer. Waits: "
    "stream is cuStreamSynchronize; event, cuEventSynchronize; polling, a loop over "
    "cuStreamQuery; blocking, an event that puts the thread to sleep. resident polls mapped memory."
)
_MOST_ROWS = 64


def figures(findings: Findings) -> Iterator[Figure]:
    points = points_of(findings, ANATOMY)
    way, paths = next(iter(by_axis(points, "sync").items()))
    panels = {f"Each path, waiting by {way}": {point.path: point for point in paths[:_MOST_ROWS]}}
    waits = [point for line in by_path(points).values() if len(line) > 1 for point in line]
    if waits:
        panels["Each way to wait"] = {
            f"{point.path}, {point.settings['sync']}": point for point in waits[:_MOST_ROWS]
        }
    heights = [len(rows) + 2 for rows in panels.values()]
    figure, place = page(findings, [ANATOMY], _KEY, 1.2 + 0.25 * sum(heights))
    grid = place.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        for row, point in enumerate(rows.values()):
            _draw_time_line(axes, row, point)
        label(axes, title, "time since the call began")
        list_rows(axes, list(rows))
        times_on_x(axes, max(point.median() for point in rows.values()))
    keys = [Patch(color=colour, label=name) for name, colour in _PHASES.items()]
    error = Line2D([], [], color="black", linewidth=1, label="the error of matching the clocks")
    grid[0].legend(handles=[*keys, error], loc="upper right", frameon=False, fontsize=8.5)
    yield figure


def _draw_time_line(axes: Axes, row: int, point: Point) -> None:
    returns, starts, ends = map(point.median, ("host_ns", "starts_ns", "ends_ns"))
    wakes, error = point.median(), abs(point.median("clock_error_ns"))
    in_call, on_its_way, runs, returning = _PHASES.values()
    # In this order, since a kernel can start before its call returns.
    spans = [(0, starts), (ends, wakes), (0, returns), (starts, ends)]
    for (left, right), colour in zip(spans, (on_its_way, returning, in_call, runs), strict=True):
        axes.barh(row, right - left, 0.7, left, color=colour)
    axes.errorbar((starts + ends) / 2, row, xerr=error, color="black", linewidth=0.8, capsize=2)
    write_after(axes, wakes, row, format_brief(wakes))
