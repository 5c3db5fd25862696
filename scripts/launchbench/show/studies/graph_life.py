"""A graph's phases and memory by its size, and the ways to change one."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import GRAPH_LIFE, GRAPH_UPDATE, Point, by_axis, points_of
from launchbench.show.studies import canvas

_PHASES = {
    "capture_ns": "Capture",
    "build_ns": "Or build with calls",
    "instantiate_ns": "Instantiate",
    "upload_ns": "Upload, and wait",
    "first_launch_ns": "First launch, and wait",
    "later_launch_ns": "A later launch, and wait",
    "destroy_ns": "Destroy",
}
_MEMORY = {"host_bytes": "Host memory", "device_bytes": "GPU memory"}
_LIFE_KEY = (
    f"{canvas.POINTS_KEY} Every figure is per node. chain: each node after the one before. "
    "fan: all after the first. fork_join: one forks into four, which join into the next."
)
_UPDATE_KEY = (
    f"{canvas.POINTS_KEY} One step of a chain, per kernel. graph_patched sets the changed nodes. "
    "graph_updated captures anew, and updates the whole graph. graph_rebuilt captures and "
    "instantiates anew. chevron and driver use no graph."
)
_MOST_COLUMNS = 4


def figures(findings: Findings) -> Iterator[Figure]:
    if points := points_of(findings, GRAPH_LIFE):
        yield _life(findings, points)
    if points := points_of(findings, GRAPH_UPDATE):
        yield _update(findings, points)


def _life(findings: Findings, points: list[Point]) -> Figure:
    figure, place = canvas.page(findings, [GRAPH_LIFE], _LIFE_KEY, 8)
    known = {name for point in points for name in point.figures}
    panels = {name: title for name, title in (_PHASES | _MEMORY).items() if name in known}
    grid = [place.add_subplot(3, 3, number + 1) for number in range(len(panels))]
    for axes, (name, title) in zip(grid, panels.items(), strict=True):
        for number, (topology, line) in enumerate(by_axis(points, "topology").items()):
            style = canvas.series_style(number)
            canvas.draw_along(axes, line, "nodes", name, str(topology), style)
        canvas.label(axes, title, "nodes", "per node")
        canvas.log_x(axes, points, "nodes")
        canvas.times_on_y(axes, log=name not in ("capture_ns", "build_ns", *_MEMORY))
        if name in _MEMORY:
            axes.yaxis.set_major_formatter(EngFormatter("B"))
    canvas.legend(grid[0])
    return figure


def _update(findings: Findings, points: list[Point]) -> Figure:
    sizes = list(by_axis(points, "nodes").items())[:_MOST_COLUMNS]
    figure, place = canvas.page(findings, [GRAPH_UPDATE], _UPDATE_KEY, 6.4)
    grid = place.subplots(2, len(sizes), sharey="row", squeeze=False)
    for (whole, host), (nodes, line) in zip(grid.T, sizes, strict=True):
        canvas.draw_paths(whole, line, "changed")
        canvas.draw_paths(host, line, "changed", "host_ns")
        canvas.label(whole, f"{nodes:,} nodes: change, launch and wait")
        canvas.label(host, "Of that, the host is held for", "nodes with new arguments, %")
    for axes in grid.flat:
        canvas.times_on_y(axes)
    canvas.legend(grid[0][-1], loc="upper left", bbox_to_anchor=(1, 1))
    return figure
