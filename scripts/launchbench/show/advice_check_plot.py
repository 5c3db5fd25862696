"""The check of the advice: its errors, and what it loses against the best path."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from launchbench.analyse.advice.check import NEAR_BEST, Trial
from launchbench.analyse.advice.choose import GRAPH
from launchbench.analyse.summary import BASELINE
from launchbench.show.advice_check import Checked, describe_trials
from launchbench.show.colours import colour_of
from launchbench.show.frame import new_figure
from launchbench.show.save import save_figures
from launchbench.show.studies.canvas import label, legend
from launchbench.show.text import format_brief


def write_check_plot(checked: Checked, folder: Path) -> list[Path]:
    figures = ((name, _figure(checked)) for name in ["check"])
    return save_figures(figures, folder, "launchbench advise")


def _figure(checked: Checked) -> Figure:
    figure = new_figure(checked, "Is the advice right?", describe_trials(checked), 4.6)
    left, right = figure.subplots(1, 2)
    _draw_errors(left, checked.trials)
    label(left, "Every prediction", "measured total", "prediction's error")
    _draw_losses(right, checked.trials)
    return figure


def _draw_errors(axes: Axes, trials: list[Trial]) -> None:
    for path in trials[0].measured_ns:
        times = [trial.measured_ns[path] for trial in trials]
        errors = [trial.error(path) for trial in trials]
        axes.scatter(times, errors, 9, color=colour_of(path), label=path)
    axes.axhspan(-0.1, 0.1, color="#eeeeee", zorder=0, label="within 10%")
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda ns, _: format_brief(ns)))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(axes, ncols=4, loc="upper left", bbox_to_anchor=(0, -0.14), columnspacing=0.6)


def _draw_losses(axes: Axes, trials: list[Trial]) -> None:
    ways = {
        "the advised path": ("#009e73", [trial.loss(trial.advised) for trial in trials]),
        "always a graph": (colour_of("graph"), [trial.loss(GRAPH) for trial in trials]),
        "always chevrons": (colour_of(BASELINE), [trial.loss(BASELINE) for trial in trials]),
    }
    for name, (colour, losses) in ways.items():
        near = sum(loss <= NEAR_BEST for loss in losses)
        text = f"{name}: {near} of {len(losses)} within {NEAR_BEST:.0%}"
        axes.plot(range(1, len(losses) + 1), sorted(losses), color=colour, label=text)
    axes.axhline(NEAR_BEST, color="#888888", linestyle=":")
    axes.set_yscale("symlog", linthresh=0.1)
    axes.set_yticks([0, NEAR_BEST, 0.1, 0.3, 1, 3])
    axes.set_ylim(bottom=-0.005)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    label(axes, "Time lost against the fastest path", "loops, in order of their loss")
    legend(axes, loc="upper left")
