"""One step on a time line, with the GPU's idle time coloured by its cause."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from launchbench.analyse.trace.diagnosis import Examined
from launchbench.analyse.trace.idle import Cause
from launchbench.analyse.trace.intervals import Intervals, groups
from launchbench.analyse.trace.launches import Role
from launchbench.analyse.trace.typical_step import TypicalStep
from launchbench.read.traces.model import Ints
from launchbench.show.save import save_figures
from launchbench.show.studies import canvas
from launchbench.show.trace_text import CAUSES, format_us, prediction

_IDLE_COLOURS: dict[Cause, str] = {
    "host": "#e69f00",
    "queued": "#cc79a7",
    "sync": "#a50f15",
    "unknown": "#cccccc",
}
_BUSY, _LAUNCH, _WAIT, _GRAPH = "#0072b2", "#4d4d4d", "#b0b0b0", "#009e73"
_MOST_STREAMS, _MOST_BARS = 8, 4000

Row = tuple[str, list[tuple[Intervals, str]]]


def write_timeline(examined: Examined, folder: Path) -> list[Path]:
    if examined.diagnosis.step is None or examined.steps is None:
        return []
    return save_figures(timeline_figures(examined), folder, "launchbench trace")


def timeline_figures(examined: Examined) -> Iterator[tuple[str, Figure]]:
    """None for a trace with no step."""
    diagnosis, step, steps = examined.diagnosis, examined.diagnosis.step, examined.steps
    if step is None or steps is None:
        return
    start, length = round(1e3 * step.median.start_us), round(1e3 * step.median.time_us)
    window = Intervals.between(start, start + length)
    rows = _rows(examined, step, steps.work(step.median.number))

    figure = Figure(figsize=(11, 2.5 + 0.42 * len(rows)), layout="constrained")
    title = f"{diagnosis.verdict}: step {step.median.number + 1:,} of {step.count:,}, the median"
    figure.suptitle(title, fontsize=12, fontweight="bold")
    axes = figure.subplots()
    axes.set_title(textwrap.fill(" ".join(prediction(diagnosis)), 125), loc="left", fontsize=10)
    for number, (_, parts) in enumerate(rows):
        for times, colour in parts:
            _draw(axes, number, window & times, start, colour)
    graph, (low, high) = 1e3 * step.graph_us, 1e3 * np.array(step.graph_range_us)
    spread = [[max(graph - low, 0)], [max(high - graph, 0)]]
    axes.barh(len(rows), graph, 0.7, color=_GRAPH, xerr=spread, capsize=3)
    canvas.list_rows(axes, [name for name, _ in rows] + ["predicted, as a graph"])
    canvas.times_on_x(axes, max(length, high) / 1.17)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=_key(step), loc="lower center", ncols=4, frameon=False)
    figure.supxlabel("\n\n")  # Room for the key.
    yield "timeline", figure


def _rows(examined: Examined, step: TypicalStep, own: Ints) -> list[Row]:
    ledger, launches = examined.ledger, examined.ledger.launches
    calls, work = launches.calls, launches.work
    is_own_thread = np.isin(calls["thread"], calls["thread"][launches.call_of[own]])
    host = [
        (Intervals.of(calls[is_own_thread & (launches.roles == Role.WAIT)]), _WAIT),
        (Intervals.of(calls[is_own_thread & launches.is_launch]), _LAUNCH),
    ]
    rows: list[Row] = [("host", host)]
    streams = sorted(groups(work["stream"][own]), key=lambda group: -len(group[1]))
    if len(streams) > 1:
        rows += [
            (f"stream {stream}", [(Intervals.of(work[own[indices]]), _BUSY)])
            for stream, indices in streams[:_MOST_STREAMS]
        ]
    idle = [(times, _IDLE_COLOURS[cause]) for cause, times in ledger.idle[step.gpu].items()]
    busy = Intervals.of(work[ledger.work_by_gpu[step.gpu]])
    return [*rows, (f"GPU {step.gpu}", [*idle, (busy, _BUSY)])]


def _draw(axes: Axes, row: int, times: Intervals, origin: int, colour: str) -> None:
    starts, widths = times.starts - origin, times.ends - times.starts
    if len(starts) > _MOST_BARS:
        # Finer than a pixel: neighbours become one bar, as wide as they are together.
        heads = np.arange(0, len(starts), -(-len(starts) // _MOST_BARS))
        starts, widths = starts[heads], np.add.reduceat(widths, heads)
    bars = list(zip(starts.tolist(), widths.tolist(), strict=True))
    axes.broken_barh(bars, (row - 0.35, 0.7), facecolor=colour, linewidth=0, snap=False)


def _key(step: TypicalStep) -> list[Patch]:
    usage = step.median.usage
    entries = {
        f"host in launch calls: {format_us(usage.launch_calls_us)}": _LAUNCH,
        "host waits for the GPU": _WAIT,
        f"GPU busy: {format_us(usage.busy_us)}": _BUSY,
    }
    for cause, time in usage.idle_us.items():
        if time or cause != "unknown":
            entries[f"idle, {CAUSES[cause]}: {format_us(time)}"] = _IDLE_COLOURS[cause]
    return [Patch(color=colour, label=label) for label, colour in entries.items()]
