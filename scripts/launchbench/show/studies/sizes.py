"""The host's and the GPU's time per kernel, by the size of the arguments and of the launch."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import ARGUMENTS, GEOMETRY, along, points_of
from launchbench.show.studies import canvas

_COSTS = {
    "enqueue_ns": "The host is held for",
    "device_ns": "The GPU spends",
    "time_ns": "In a long run, a kernel costs",
}
_KEY = (
    f"{canvas.POINTS_KEY} Times are per kernel; a graph has 128. Where a burst of 128 fills the "
    "queue, only the long run's time is measured."
)
_SHAPE_AXES = {
    "blocks": "blocks",
    "threads": "threads in a block",
    "shared": "shared memory, bytes",
}


def _short(size: int) -> str:
    return f"{size / 1024:.3g}K" if size >= 1024 else str(size)


def argument_figures(findings: Findings) -> Iterator[Figure]:
    points = points_of(findings, ARGUMENTS)
    figure, place = canvas.page(findings, [ARGUMENTS], _KEY, 4.2)
    grid = place.subplots(1, len(_COSTS), sharey=True, squeeze=False)[0]
    for axes, (cost, title) in zip(grid, _COSTS.items(), strict=True):
        canvas.draw_paths(axes, points, "bytes", cost)
        canvas.label(axes, title, "bytes of arguments")
        canvas.log_x(axes, points, "bytes", _short)
        axes.tick_params(axis="x", labelrotation=90)
    for axes in grid:
        canvas.times_on_y(axes)
    canvas.legend(grid[-1])
    yield figure


def geometry_figures(findings: Findings) -> Iterator[Figure]:
    points = points_of(findings, GEOMETRY)
    figure, place = canvas.page(findings, [GEOMETRY], _KEY, 8)
    grid = place.subplots(len(_COSTS), len(_SHAPE_AXES), squeeze=False)
    for column, (axis, name) in zip(grid.T, _SHAPE_AXES.items(), strict=True):
        line = along(points, axis)
        others = [f"{key}:{value}" for key, value in line[0].settings.items() if key != axis]
        for axes, (cost, words) in zip(column, _COSTS.items(), strict=True):
            canvas.draw_paths(axes, line, axis, cost)
            title = f"With {', '.join(others)}" if axes is column[0] else ""
            canvas.label(axes, title, name, words if axis == "blocks" else "")
            canvas.log_x(axes, line, axis, _short)
            canvas.times_on_y(axes)
    canvas.legend(grid[-1][0])
    yield figure
