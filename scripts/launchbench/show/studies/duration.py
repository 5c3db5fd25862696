"""Cost per kernel by the kernel's length, and the same against one fused kernel."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import DURATION, Point, along, by_path, points_of
from launchbench.analyse.summary import FUSED
from launchbench.show.answers import NEGLIGIBLE
from launchbench.show.colours import colour_of
from launchbench.show.studies import canvas

_KEY = (
    f"{canvas.POINTS_KEY} On the right they are the 99% interval of the ratio, paired by round. "
    "A run of kernels that each spin for that long, from the first call to the last completion. "
    "fused is one kernel that does the same work in a loop."
)


def figures(findings: Findings) -> Iterator[Figure]:
    points = points_of(findings, DURATION)
    has_ratios = any(point.case.ratio_to_fused for point in points)
    figure, place = canvas.page(findings, [DURATION], _KEY, 4.8)
    grid = place.subplots(1, 1 + has_ratios, squeeze=False)[0]
    canvas.draw_paths(grid[0], points, "ns")
    canvas.label(grid[0], "Time per kernel")
    canvas.times_on_y(grid[0], log=True)
    canvas.legend(grid[0])
    if has_ratios:
        _draw_ratios(grid[1], points)
    for axes in grid:
        canvas.log_x(axes, points, "ns", lambda ns: f"{ns / 1000:g}")
        axes.set_xlabel("the kernel's length, us")
    yield figure


def _draw_ratios(axes: Axes, points: list[Point]) -> None:
    for number, (path, line) in enumerate(by_path(points).items()):
        ratios = {p.number("ns"): r for p in along(line, "ns") if (r := p.case.ratio_to_fused)}
        if path == FUSED or not ratios:
            continue
        errors = [
            [abs(r.interval[side] - r.median) if r.interval else 0 for r in ratios.values()]
            for side in (0, 1)
        ]
        medians = [ratio.median for ratio in ratios.values()]
        axes.errorbar(list(ratios), medians, errors, **canvas.series_style(number, colour_of(path)))
    axes.axhspan(1, 1 + NEGLIGIBLE, color="#d9f0d3", label=f"launches add under {NEGLIGIBLE:.0%}")
    canvas.label(axes, "The same, over the fused kernel's time")
    axes.set_yscale("log")
    axes.set_yticks([tick for tick in (1, 1.5, 2, 3, 5, 10, 20, 50) if tick < axes.get_ylim()[1]])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}x"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(axis="y", color="#eeeeee")
    canvas.legend(axes)
