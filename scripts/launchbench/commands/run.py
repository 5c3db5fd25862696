"""launchbench run"""

from pathlib import Path
from typing import Annotated

import typer

from launchbench.commands.shared import (
    DEFAULT_MARGIN,
    AsJson,
    Device,
    Margin,
    Program,
    new_folder,
    show_run,
)
from launchbench.errors import LaunchbenchError
from launchbench.measure import find_program, measure
from launchbench.read.results import read_results
from launchbench.read.runs import RESULTS_FILE
from launchbench.show.plot_files import remove_plots


def run(
    *,
    case_filter: Annotated[
        str,
        typer.Option(
            "--filter", "-f", metavar="REGEX", help="Cases to run, such as 'enqueue/.*/count'."
        ),
    ] = "all",
    full: Annotated[
        bool, typer.Option("--full", help="Run the studies too, within 7 minutes.")
    ] = False,
    axes: Annotated[
        list[str] | None,
        typer.Option(
            "--axis", "-a", metavar="NAME=VALUES", help="Set an axis, such as 'length=8,64'."
        ),
    ] = None,
    device: Device = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Folder for results.json. [default: runs/<time>]"),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Rounds. [default: 16, within 60 s]")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Measure for about this long. [default: by the cases]")
    ] = None,
    margin: Margin = DEFAULT_MARGIN,
    slow: Annotated[
        str | None,
        typer.Option(metavar="PATH=PERCENT", help="Slow a path on purpose, to try out a gate."),
    ] = None,
    cpu: Annotated[
        int | None, typer.Option(help="Core to pin to. [default: one near the GPU]")
    ] = None,
    pin: Annotated[bool, typer.Option(help="Pin the measuring thread.")] = True,
    with_plots: Annotated[bool, typer.Option("--plot", help="Also write the plots.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results.")
    ] = False,
    identify: Annotated[bool, typer.Option("--identify", help="Record the host's name.")] = False,
    program: Program = None,
    as_json: AsJson = False,
) -> None:
    """Compare the ways to launch on a GPU, and print a table."""
    if cpu is not None and not pin:
        raise LaunchbenchError("--cpu and --no-pin exclude each other")
    values = {
        "benchmark_filter": case_filter or "all",
        "benchmark_repetitions": rounds,
        "device": device,
        "cpu": cpu,
        "seconds": seconds,
        "slow": slow,
    }
    switches = {"full": full, "no_pin": not pin, "overwrite": overwrite, "identify": identify}
    arguments = [f"--{flag}={value}" for flag, value in values.items() if value is not None]
    arguments += [f"--{flag}" for flag, is_on in switches.items() if is_on]
    arguments += [f"--axis={axis}" for axis in axes or []]

    folder = output or new_folder()
    results = folder / RESULTS_FILE
    replaces_a_run = overwrite and results.exists()
    status, written = measure(find_program(program), arguments, results)
    if written and replaces_a_run:
        remove_plots(folder)
    if written:
        plot_folder = folder if with_plots else None
        show_run(read_results(results), results, plot_folder, as_json=as_json, margin=margin / 100)
    raise typer.Exit(status)
