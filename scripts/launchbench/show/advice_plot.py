"""Which path wins, over kernel duration and step length, and over the number of steps."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, StrMethodFormatter

from launchbench.analyse.advice.choose import GRAPH, WORTH_A_CHANGE, Advice, winners
from launchbench.analyse.advice.model import Numbers, predict
from launchbench.analyse.summary import BASELINE
from launchbench.read.costs import Costs
from launchbench.show.advice_text import WAYS, Advised, conclusions, describe_loop
from launchbench.show.colours import colour_of
from launchbench.show.frame import new_figure
from launchbench.show.save import save_figures
from launchbench.show.studies.canvas import label
from launchbench.show.text import counted

_KEY = (
    "All predicted, with set-up. A path wins if nothing that asks less of the code comes within "
    f"{WORTH_A_CHANGE:.0%} of the fastest. The star is your loop."
)
_GAINS = (1.05, 1.25, 1.5, 2, 3, 4, 6)
_STAR: dict[str, Any] = {
    "marker": "*",
    "markersize": 15,
    "color": "white",
    "markeredgecolor": "black",
}


def write_advice_plot(advised: Advised, folder: Path) -> list[Path]:
    figures = ((name, _figure(advised)) for name in ["advice"])
    return save_figures(figures, folder, "launchbench advise")


def _figure(advised: Advised) -> Figure:
    advice, costs = advised.advice, advised.source.model.costs
    figure = new_figure(advised, "Which way to launch?", _KEY, 5.6)
    panels = figure.subfigures(squeeze=False)[0][0]
    panels.suptitle(
        "\n".join([f"{describe_loop(advice.loop)}.", *conclusions(advice)]), fontsize=10
    )
    left, right = panels.subplots(1, 2, width_ratios=(3, 2))
    paths = tuple(path for path, option in advice.options.items() if option.is_candidate)
    _draw_map(left, advice, costs, paths)
    _draw_steps(right, advice, costs, paths)
    return figure


def _whole_numbers(most: float) -> Numbers:
    return np.unique(np.geomspace(1, most, 160).round())


def _draw_map(axes: Axes, advice: Advice, costs: Costs, paths: tuple[str, ...]) -> None:
    loop = advice.loop
    own_ns = max(loop.duration_ns, 100)
    counts = _whole_numbers(max(2000, 2 * loop.kernels))
    durations, lengths = np.meshgrid(
        np.geomspace(80, max(3e5, 2 * own_ns), 160), counts[counts >= loop.branches]
    )
    changing = np.ceil(lengths * loop.changing / loop.kernels)
    loops = loop._replace(kernels=lengths, duration_ns=durations, changing=changing)
    best = winners(costs, paths, loops)
    colours = [to_rgba(colour_of(path), 0.6) for path in paths]
    axes.pcolormesh(
        *(durations, lengths, best),
        cmap=ListedColormap(colours),
        vmin=-0.5,
        vmax=len(paths) - 0.5,
        rasterized=True,
    )
    totals = np.array([predict(costs, path, loops).total_ns for path in paths])
    gains = totals[paths.index(BASELINE)] / totals.min(axis=0)
    axes.set(
        xscale="log",
        yscale="log",
        xlim=(80, durations.max()),
        ylim=(0.85 * loop.branches, lengths.max()),
    )
    if levels := [gain for gain in _GAINS if gains.min() < gain < gains.max()]:
        lines = axes.contour(durations, lengths, gains, levels, colors="black", linewidths=0.6)
        axes.clabel(lines, fmt="%gx", fontsize=8)
    axes.plot(own_ns, loop.kernels, **_STAR)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ns, _: f"{ns / 1e3:g}"))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    title = f"The winner for {counted(loop.steps, 'step')}. Lines: the gain over chevrons"
    label(axes, title, "a kernel's own time, us", "kernels in a step")
    shown = [Patch(color=colours[i], label=WAYS[paths[i]]) for i in np.unique(best)]
    axes.legend(handles=shown, frameon=False, ncols=2, loc="upper left", bbox_to_anchor=(0, -0.13))


def _draw_steps(axes: Axes, advice: Advice, costs: Costs, paths: tuple[str, ...]) -> None:
    loop, payback = advice.loop, advice.options[GRAPH].pays_back_steps
    loops = loop._replace(steps=_whole_numbers(max(1000, 3 * loop.steps, 3 * (payback or 0))))
    chevron_ns = predict(costs, BASELINE, loops).total_ns
    for path in paths:
        ratios = predict(costs, path, loops).total_ns / chevron_ns
        # Curves that coincide must both show.
        style = "--" if path.startswith("replay") else "-." if path == "kernel_get" else "-"
        axes.plot(loops.steps, ratios, style, color=colour_of(path), label=WAYS[path])
    if payback:
        axes.axvline(payback, color="#888888", linestyle=":", label="a graph pays back")
    options = advice.options
    axes.plot(loop.steps, options[advice.winner].total_ns / options[BASELINE].total_ns, **_STAR)
    axes.set_xscale("log")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    label(axes, "Your step, repeated", "steps", "total time over that of chevrons")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(0, -0.13))
