"""The median step on a time line: the host, the GPU, and the causes of the GPU's idle time."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from launchbench.analyse.trace.causes import Cause
from launchbench.analyse.trace.diagnosis import Diagnosis, Examined
from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.typical_step import TypicalStep
from launchbench.show.save import save_figures
from launchbench.show.studies import canvas
from launchbench.show.text import counted, format_brief
from launchbench.show.timeline_rows import Activity, StepRows, rows_of
from launchbench.show.trace_answer import ONE_OF_A_KIND, describe_origin, format_us, jitted_step_us
from launchbench.show.trace_text import CAUSES, VERDICTS, prediction

COLOURS: dict[Activity, str] = {
    "launches": "#f2b134",
    "launch_call": "#9c6500",
    "wait": "#c81e2b",
    "host_work": "#9467bd",
    "busy": "#0072b2",
    "host": "#e2e2e2",
    "queued": "#a6d4f0",
    "sync": "#f4b6b6",
    "unknown": "#999999",
}
_GRAPH = "#009e73"
_COLUMNS = 1200
"""About the pixels across. Finer bars are drawn column by column."""
_ROW_INCHES, _LINE_INCHES = 0.42, 0.18
_TEXT_WIDTH, _LABEL_WIDTH = 125, 135

Row = tuple[str, list[tuple[Intervals, str]]]
"""A name, and times with their colours. Unused here, but other programs may import it."""


def write_timeline(examined: Examined, folder: Path) -> list[Path]:
    if examined.diagnosis.step is None or examined.steps is None:
        return []
    return save_figures(timeline_figures(examined), folder, "launchbench trace")


def timeline_figures(examined: Examined) -> Iterator[tuple[str, Figure]]:
    """None for a trace with no step."""
    diagnosis, step, steps = examined.diagnosis, examined.diagnosis.step, examined.steps
    if step is None or steps is None:
        return
    shown = rows_of(examined, steps, step)
    names = ["largest causes" if not place else "" for place in range(len(shown.causes))]
    names += [row.name for row in shown.rows]
    is_predicted = diagnosis.predicted_graph_step_us is not None
    jitted_us = jitted_step_us(diagnosis)
    names += ["predicted, as one jit" if jitted_us else "predicted, as a graph"] * is_predicted
    lines = _caption(diagnosis, step, shown)

    height = 1.6 + _LINE_INCHES * len(lines) + _ROW_INCHES * len(names)
    figure = Figure(figsize=(11, height), layout="constrained")
    figure.suptitle(VERDICTS[diagnosis.verdict], fontsize=12, fontweight="bold")
    axes = figure.subplots()
    axes.set_title("\n".join(lines), loc="left", fontsize=9.5)
    for place, (cause, times) in enumerate(shown.causes):
        _draw_cause(axes, place, cause, times, shown)
    if shown.causes:
        axes.axhline(len(shown.causes) - 0.5, color="#999999", linewidth=0.6)
    for place, row in enumerate(shown.rows, start=len(shown.causes)):
        for activity, times in row.parts.items():
            _draw(axes, _bars(times, shown), (place - 0.35, 0.7), activity)
    if shown.earlier_ns:
        below_host = len(shown.causes) + 1
        veil = {"facecolor": "#ffffff99", "edgecolor": "#777777", "hatch": "//", "linewidth": 0}
        axes.barh(below_host, shown.earlier_ns, 0.7, zorder=2).patches[0].update(veil)
    longest = float(shown.end - shown.start)
    if jitted_us:
        axes.barh(len(names) - 1, 1e3 * jitted_us, 0.7, shown.earlier_ns, color=_GRAPH)
    elif is_predicted:
        longest = max(longest, _draw_prediction(axes, len(names) - 1, step, shown.earlier_ns))
    canvas.list_rows(axes, names)
    canvas.times_on_x(axes, longest / 1.17)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=_key(step, shown), loc="lower center", ncols=4, frameon=False)
    figure.supxlabel("\n\n")  # Room for the key.
    yield "timeline", figure


def _caption(diagnosis: Diagnosis, step: TypicalStep, shown: StepRows) -> list[str]:
    kernels = counted(step.median.usage.kernels, "kernel")
    which = f"Shown: step {step.median.number + 1:,} of {step.count:,}, the median, with {kernels}."
    if step.is_a_graph:
        which += " It is a graph already."
    if lead := shown.host_lead_ns:
        which += f" The host is {format_brief(lead)} ahead of the GPU"
        which += ", whose earlier work is hatched." if shown.earlier_ns else "."
    paragraphs = " ".join(prediction(diagnosis)), which
    return [line for each in paragraphs for line in textwrap.wrap(each, _TEXT_WIDTH)]


def _draw_cause(axes: Axes, place: int, cause: Cause, times: Intervals, shown: StepRows) -> None:
    """A label on a line of its own, so that none can cover another."""
    label = f"{format_us(cause.us)} idle, {cause.count:,} x {ONE_OF_A_KIND[cause.kind]}"
    label += "" if times.total else " (not in view)"
    if origin := describe_origin(cause, _LABEL_WIDTH - len(label)):
        label += f": {origin}"
    text = axes.text(0.005, place - 0.02, label, transform=axes.get_yaxis_transform())
    text.set(fontsize=8.5, va="bottom", parse_math=False, clip_on=True, in_layout=False)
    # A cause that is named must be seen, however brief.
    thinnest = 2 * (shown.end - shown.start) / _COLUMNS
    bars = [(left, max(width, thinnest)) for left, width in _bars(times, shown)]
    _draw(axes, bars, (place + 0.04, 0.3), cause.kind)


def _draw_prediction(axes: Axes, place: int, step: TypicalStep, left: int) -> float:
    """Returns how far it reaches."""
    graph, (low, high) = 1e3 * step.graph_us, (1e3 * each for each in step.graph_range_us)
    spread = [[max(graph - low, 0)], [max(high - graph, 0)]]
    axes.barh(place, graph, 0.7, left, color=_GRAPH, xerr=spread, capsize=3)
    return left + max(graph, high)


def _bars(times: Intervals, shown: StepRows) -> list[tuple[float, float]]:
    """Each one's left edge and width."""
    if len(times.starts) > _COLUMNS:
        edges = shown.start + np.linspace(0, shown.end - shown.start, _COLUMNS + 1).astype(np.int64)
        # Each column keeps its share. Full ones join, or their seams would show.
        times = Intervals.covering(edges[:-1], edges[:-1] + np.diff(times.total_before(edges)))
    lefts, widths = times.starts - shown.start, times.ends - times.starts
    return list(zip(lefts.tolist(), widths.tolist(), strict=True))


def _draw(
    axes: Axes, bars: list[tuple[float, float]], band: tuple[float, float], activity: Activity
) -> None:
    if bars:
        axes.broken_barh(bars, band, facecolor=COLOURS[activity], linewidth=0, snap=False)


def _key(step: TypicalStep, shown: StepRows) -> list[Patch]:
    usage = step.median.usage
    labels: dict[Activity, str] = {
        "launch_call": f"host in launch calls: {format_us(usage.launch_calls_us)}",
        "launches": "host prepares launches",
        "wait": "host waits for the GPU",
        "host_work": "host does its own work",
        "busy": f"GPU busy: {format_us(usage.busy_us)}",
    }
    for cause, time in usage.idle_us.items():
        labels[cause] = f"idle, {CAUSES[cause]}: {format_us(time)}"
    drawn = {activity for row in shown.rows for activity, times in row.parts.items() if times.total}
    return [Patch(color=COLOURS[key], label=text) for key, text in labels.items() if key in drawn]
