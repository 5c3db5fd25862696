"""What several commands have in common."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from launchbench.analyse.findings import Findings, analyse
from launchbench.analyse.foreign import analyse_foreign
from launchbench.analyse.summary import MARGIN
from launchbench.read.foreign import ForeignResults
from launchbench.read.json_names import plain_name
from launchbench.read.results import Results
from launchbench.show.as_json import findings_json
from launchbench.show.foreign_table import print_foreign_table
from launchbench.show.table import print_tables
from launchbench.show.text import printable


def checked_percent(percent: float) -> float:
    if not 0 <= percent <= 100:
        raise typer.BadParameter("it must be from 0 to 100 percent")
    return percent


AsJson = Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")]
Margin = Annotated[
    float,
    typer.Option(
        metavar="PERCENT", callback=checked_percent, help="The least difference that counts."
    ),
]
Device = Annotated[int, typer.Option("--device", "-d", help="The GPU's ordinal.")]
Program = Annotated[
    Path | None, typer.Option(envvar="LAUNCHBENCH_PROGRAM", help="The benchmark program.")
]
DEFAULT_MARGIN = 100 * MARGIN


def new_folder(prefix: str = "") -> Path:
    return Path("runs") / datetime.now().astimezone().strftime(f"{prefix}%Y%m%d-%H%M%S")


def show_run(
    run: Results | ForeignResults,
    file: Path,
    plot_folder: Path | None,
    *,
    as_json: bool,
    recorded: bool = False,
    margin: float = MARGIN,
    quiet: bool = False,
) -> None:
    findings = (
        analyse(run, recorded=recorded, margin=margin)
        if isinstance(run, Results)
        else analyse_foreign(run, recorded=recorded)
    )
    # The table first, so that a plot that cannot be written does not hide it.
    if not as_json and not quiet:
        if isinstance(findings, Findings):
            print_tables(findings)
        else:
            print_foreign_table(findings)
        typer.echo(printable(f"Results: {file}"))
    plots: list[Path] = []
    if plot_folder is not None:
        # matplotlib takes most of a second to import.
        from launchbench.show.foreign_plots import write_foreign_plots  # noqa: PLC0415
        from launchbench.show.plots import write_plots  # noqa: PLC0415

        if isinstance(findings, Findings):
            plots = write_plots(findings, plot_folder)
        else:
            plots = write_foreign_plots(findings, plot_folder, plain_name(file).stem)
    if quiet:
        return
    if as_json:
        typer.echo(findings_json(findings, file, plots))
    else:
        announce(plots)


def announce(plots: list[Path]) -> None:
    if plots:
        typer.echo(printable(f"Plots: {plots[0]} and {len(plots) - 1} more beside it"))
