"""The steps suite over step length: a column for each share of changing arguments."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from launchbench.analyse.findings import Findings
from launchbench.analyse.summary import REPLAY_FLOORS, Summary
from launchbench.read.names import CaseName, split_axes
from launchbench.show.bars import medians_and_errors
from launchbench.show.colours import colour_of
from launchbench.show.frame import new_figure
from launchbench.show.text import shortened

_MOST_COLUMNS = 4
_KEY = (
    "Points: median of rounds. Error bars: interquartile range. Dashed: raw CUDA calls that are "
    "told which nodes change, the floor for replay. No wait between steps. Lower is better."
)

Sweep = dict[int, dict[int, str]]
"""Kernels with their axes, by percent changed and by length."""


def sweep_of(findings: Findings) -> Sweep:
    """Empty unless there are lengths to compare. Of several kernels, it takes the first."""
    sweep: Sweep = {}
    kernels = findings.values_of("kernel", suite="steps")
    for kernel in kernels:
        bare, axes = split_axes(kernel)
        if (
            bare == split_axes(kernels[0])[0]
            and set(axes) == {"length", "changed"}
            and axes["length"]
        ):
            sweep.setdefault(axes["changed"], {})[axes["length"]] = kernel
    lengths = [column for column in sorted(sweep.items()) if len(column[1]) > 1]
    return dict(lengths[-_MOST_COLUMNS:])


def sweep_figure(findings: Findings, title: str, sweep: Sweep) -> Figure:
    figure = new_figure(findings, title, _KEY, 6.4)
    grid = figure.subplots(2, len(sweep), sharex=True, sharey="row", squeeze=False)
    for (whole, host), (changed, kernels) in zip(grid.T, sweep.items(), strict=True):
        lengths = sorted(kernels)
        for path in findings.values_of("path", suite="steps"):
            cases = [findings.cases.get(CaseName("steps", path, kernels[n])) for n in lengths]
            _draw_path(whole, host, path, lengths, cases)
        bare = shortened(split_axes(kernels[lengths[0]])[0], 20)
        whole.set_title(f"kernel {bare}, {changed}% change", loc="left", fontsize=10)
        host.set_xlabel("kernels in a step")
        host.set_xscale("log")
        host.set_xticks(lengths, map(str, lengths))
        host.xaxis.set_minor_locator(NullLocator())
    for row, label in zip(grid, ("time", "host time in launch calls"), strict=True):
        row[0].set_ylabel(f"{label}, ns per kernel")
        row[0].set_ylim(bottom=0)
        for axes in row:
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", color="#eeeeee")
            axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    grid[0][-1].legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def _draw_path(
    whole: Axes, host: Axes, path: str, lengths: list[int], cases: list[Summary | None]
) -> None:
    medians, errors = medians_and_errors(cases)
    is_floor, has_twin = path in REPLAY_FLOORS.values(), path.endswith("_pdl")
    # A path and its twin often have the same host time, and neither must hide the other.
    style: dict[str, Any] = {
        "color": colour_of(path),
        "marker": "s" if is_floor else "o",
        "markersize": 8 if has_twin else 4,
        "markerfacecolor": "none" if has_twin else colour_of(path),
        "linestyle": "--" if is_floor else "-",
        "linewidth": 0.9 if has_twin else 2,
    }
    whole.errorbar(lengths, medians, errors, capsize=2, label=shortened(path, 28), **style)
    host.plot(lengths, [(case and case.host_ns) or math.nan for case in cases], **style)
