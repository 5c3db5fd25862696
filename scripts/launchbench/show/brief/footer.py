"""Where the rest is: the files, and the command that prints everything."""

from pathlib import Path

from launchbench.analyse.summary import MARGIN
from launchbench.show.brief.page import Page


def run_footer(
    page: Page, file: Path, plot_folder: Path | None, *, recorded: bool, margin: float
) -> list[str]:
    words = ["launchbench", "plot", *["--recorded"] * recorded, *_margin(margin)]
    # With no folder, it would write plots beside the file.
    elsewhere = ["-o", _argument(plot_folder)] if plot_folder and plot_folder != file.parent else []
    placeholders = [*words, *["-o", "FOLDER"] * bool(elsewhere), "RESULTS"]
    command = page.command("Full output", [*words, *elsewhere, _argument(file)], placeholders)
    return page.place("Results", file) + command


def report_command(page: Page, label: str, folder: Path, margin: float) -> list[str]:
    words = ["launchbench", "report", *_margin(margin)]
    return page.command(label, [*words, _argument(folder)], [*words, "FOLDER"])


def print_plots(page: Page, plots: list[Path]) -> None:
    if plots:
        page.print(page.place("Plots", plots[0], f"and {len(plots) - 1} more beside it"))


def _margin(margin: float) -> list[str]:
    return [] if margin == MARGIN else [f"--margin={100 * margin:g}"]


def _argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)
