"""A fresh process up to its first result: the whole, and its short steps apart."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import COLD, Point, points_of
from launchbench.show.studies import canvas
from launchbench.show.text import format_brief

_STEPS = {
    "driver_ns": "start the driver",
    "context_ns": "create the context",
    "load_ns": "load the module",
    "lookup_ns": "find the kernel",
    "first_launch_ns": "first launch, and wait",
    "second_launch_ns": "second launch, and wait",
}
_KEY = (
    "Medians of rounds, each a new process. The module has 64 kernels, and one is launched. ptx is "
    "compiled anew, and ptx_cached comes from the JIT cache. lazy and eager are "
    "CUDA_MODULE_LOADING. Another process keeps the GPU initialised."
)
_MOST_ROWS = 32


def figures(findings: Findings) -> Iterator[Figure]:
    points = points_of(findings, COLD)[:_MOST_ROWS]
    names = [f"{point.settings['image']}, {point.settings['loading']}" for point in points]
    figure, place = canvas.page(findings, [COLD], _KEY, 2.4 + 0.5 * len(points))
    above, below = place.subfigures(2, squeeze=False)[:, 0]
    whole, apart = above.subplots(), below.subplots(1, 4, sharey=True)
    _draw_steps(whole, points, list(_STEPS)[:-1])
    canvas.label(whole, "The steps to the first result")
    canvas.legend(whole, loc="upper left", bbox_to_anchor=(1, 1))
    canvas.list_rows(whole, names)
    for axes, step in zip(apart, list(_STEPS)[2:], strict=True):
        longest = _draw_steps(axes, points, [step])
        canvas.times_on_x(axes, 1.25 * longest)
        axes.set_xticks([])
        canvas.label(axes, _STEPS[step].capitalize())
        canvas.list_rows(axes, names)
    yield figure


def _draw_steps(axes: Axes, points: list[Point], steps: list[str]) -> float:
    """Returns how far the longest row reaches."""
    ends = [0.0] * len(points)
    for step in steps:
        times = [point.median(step) if step in point.figures else 0 for point in points]
        colour = canvas.SERIES_COLOURS[list(_STEPS).index(step)]
        axes.barh(range(len(points)), times, 0.7, ends, color=colour, label=_STEPS[step])
        ends = [end + time for end, time in zip(ends, times, strict=True)]
    for row, (end, point) in enumerate(zip(ends, points, strict=True)):
        canvas.write_after(axes, end, row, format_brief(point.median() if steps[1:] else end))
    canvas.times_on_x(axes, max(ends))
    return max(ends)
