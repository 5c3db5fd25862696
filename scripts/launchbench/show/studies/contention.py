"""Cost per kernel by the number of host threads, with a curve for each set of streams."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.analyse.studies import CONTENTION, by_axis, by_path, points_of
from launchbench.show.studies import canvas

_KEY = (
    f"{canvas.POINTS_KEY} Lower is better. Each thread has its own core, and sends 512 kernels. "
    "Threads share a stream only where there are too few; one with several takes turns among them."
)
_STREAMS = {
    1: "1 stream",
    "legacy": "the legacy default stream",
    "per_thread": "per-thread default streams",
}
_MOST_COLUMNS = 3


def figures(findings: Findings) -> Iterator[Figure]:
    paths = list(by_path(points_of(findings, CONTENTION)).items())[:_MOST_COLUMNS]
    figure, place = canvas.page(findings, [CONTENTION], _KEY, 6.6)
    grid = place.subplots(2, len(paths), sharey="row", squeeze=False)
    for (whole, call), (path, points) in zip(grid.T, paths, strict=True):
        for number, (streams, line) in enumerate(by_axis(points, "streams").items()):
            name = _STREAMS.get(streams, f"{streams} streams")
            style = canvas.series_style(number) | {"ls": "--" if isinstance(streams, str) else "-"}
            canvas.draw_along(whole, line, "threads", "time_ns", name, style)
            canvas.draw_along(call, line, "threads", "host_ns", name, style)
        canvas.label(whole, f"{path}: the whole time, over all threads' kernels")
        canvas.label(call, "One call holds its thread for", "host threads")
        for axes in whole, call:
            canvas.log_x(axes, points, "threads")
    for axes in grid.flat:
        canvas.times_on_y(axes)
    canvas.legend(grid[1][0])
    yield figure
