"""launchbench advise"""

from pathlib import Path
from typing import Annotated

import typer

from launchbench.analyse.advice import choose
from launchbench.analyse.advice.model import (
    CHECKED_BRANCHES,
    CHECKED_KERNELS,
    FEWEST_FOR_NEW_SHAPES,
    AnyLoop,
    Loop,
    varied,
)
from launchbench.analyse.advice.source import HOW_TO_MEASURE, Source, newest_source, read_source
from launchbench.analyse.advice.traced import own_time_ns
from launchbench.analyse.findings import doubts_about, kernel_notes
from launchbench.commands.advise_runs import Gpu, check_advice, measure_costs, verify
from launchbench.commands.default_folder import new_folder
from launchbench.commands.numbers import count, fraction
from launchbench.commands.shared import AsJson, Device, Program, announce, the_run_at
from launchbench.errors import LaunchbenchError
from launchbench.read import costs
from launchbench.read.calibration import read_calibration
from launchbench.show.advice_text import Advised, advice_json, print_advice

_MOST_KERNELS, _LONGEST_US = 100_000, 1e6
_NO_LOOP = (None, None, None, 1)


def _duration(microseconds: float | None) -> float | None:
    if microseconds is not None and not 0 <= microseconds <= _LONGEST_US:
        raise typer.BadParameter(f"it must be from 0 to {_LONGEST_US:,.0f} microseconds")
    return microseconds


def advise(
    *,
    kernels: Annotated[
        int | None,
        typer.Option(
            "--kernels", "-k", parser=count(1, _MOST_KERNELS), metavar="N", help="In each step."
        ),
    ] = None,
    duration_us: Annotated[
        float | None, typer.Option(callback=_duration, help="A kernel's own time, on average.")
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            "--steps", "-s", parser=count(1, choose.MOST_STEPS), metavar="N", help="How many."
        ),
    ] = None,
    changed: Annotated[
        float,
        typer.Option(
            parser=fraction(),
            metavar="FRACTION",
            help="Of the kernels, those with new arguments in each step: 0.25 or 25%.",
        ),
    ] = 0,
    branches: Annotated[
        int,
        typer.Option(
            parser=count(1, _MOST_KERNELS), metavar="N", help="Streams that share a step's kernels."
        ),
    ] = 1,
    new_shapes: Annotated[
        bool, typer.Option("--new-shapes", help="Each step launches other functions.")
    ] = False,
    waits: Annotated[bool, typer.Option("--wait", help="The host waits after each step.")] = False,
    traced: Annotated[
        bool, typer.Option("--traced", help="The duration is as a profiler shows it.")
    ] = False,
    with_pdl: Annotated[
        bool, typer.Option("--pdl", help="The kernels may be changed for dependent launch.")
    ] = False,
    results: Annotated[
        Path | None,
        typer.Option(help="A run with whole_loop. [default: the newest in runs/, or an H100's]"),
    ] = None,
    with_verify: Annotated[
        bool, typer.Option("--verify", help="Run this very loop on every path.")
    ] = False,
    with_check: Annotated[
        bool, typer.Option("--check", help="Hold the advice against random loops.")
    ] = False,
    seed: Annotated[int, typer.Option(help="Of those loops.")] = 1,
    recorded: Annotated[
        Path | None, typer.Option("--from", help="Judge an earlier check's folder. Needs no GPU.")
    ] = None,
    device: Device = 0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Folder for plot and runs. [default: runs/advise-<time>]"
        ),
    ] = None,
    with_plot: Annotated[bool, typer.Option("--plot/--no-plot", help="Write the plot.")] = True,
    program: Program = None,
    as_json: AsJson = False,
) -> None:
    """Predict a loop's time on every path, and say which to take.

    \b
    launchbench advise --kernels 32 --duration-us 2 --steps 1000 --changed 25%
    """
    gpu = Gpu(program, device, output or recorded or new_folder("advise-"))
    if with_check or recorded:
        if (
            with_verify
            or results
            or new_shapes
            or (kernels, duration_us, steps, branches) != _NO_LOOP
        ):
            raise LaunchbenchError("--check takes no loop and no results: it measures its own")
        raise typer.Exit(check_advice(gpu, seed, recorded, with_plot=with_plot, as_json=as_json))
    if kernels is None or duration_us is None or steps is None:
        raise LaunchbenchError("describe the loop with --kernels, --duration-us and --steps")
    _require_room(kernels, branches, new_shapes=new_shapes, with_verify=with_verify)

    source, notes = (read_source(the_run_at(results)), []) if results else newest_source()
    source = source or (measure_costs(gpu) if with_verify else read_source(costs.REFERENCE))
    duration_ns = 1e3 * duration_us
    if traced:
        duration_ns = own_time_ns(duration_ns, read_calibration(None), source.model.costs)
    changing = max(round(kernels * changed), 1) if changed else 0
    loop = varied(
        Loop(kernels, duration_ns, steps, changing, waits), branches, new_shapes=new_shapes
    )
    source.require_costs_of(loop)
    notes += _notes(source, loop, with_pdl=with_pdl)

    verified = None
    if with_verify:
        verified, doubts = verify(gpu, source, loop)
        loop, notes = verified.loop, notes + doubts
    advised = Advised(choose.advise(source.model, loop, with_pdl=with_pdl), source, notes, verified)
    _show(advised, gpu.folder if with_plot else None, as_json=as_json)


def _require_room(kernels: int, branches: int, *, new_shapes: bool, with_verify: bool) -> None:
    if branches > kernels:
        raise LaunchbenchError(f"--kernels counts a whole step, so it must be {branches} or more")
    if with_verify and branches > CHECKED_BRANCHES:
        raise LaunchbenchError(f"--verify runs at most {CHECKED_BRANCHES} branches")
    if with_verify and new_shapes and kernels < FEWEST_FOR_NEW_SHAPES:
        raise LaunchbenchError(
            f"--verify needs {FEWEST_FOR_NEW_SHAPES} kernels or more for new shapes"
        )


def _notes(source: Source, loop: AnyLoop, *, with_pdl: bool) -> list[str]:
    fitted_to = source.model.context
    notes = [f"The fit's run: {each}" for each in doubts_about(fitted_to) + kernel_notes(fitted_to)]
    if source.is_reference:
        notes += ["These are a recorded machine's costs, not yours.", HOW_TO_MEASURE]
    if loop.kernels > CHECKED_KERNELS:
        notes.append(f"The model is untested past {CHECKED_KERNELS} kernels a step: use --verify.")
    if loop.branches > CHECKED_BRANCHES:
        notes.append(f"The model is untested past {CHECKED_BRANCHES} branches.")
    if with_pdl and not source.model.context.get("has_pdl"):
        notes.append("That run has no dependent launches, so --pdl changes nothing.")
    return notes


def _show(advised: Advised, folder: Path | None, *, as_json: bool) -> None:
    if not as_json:
        print_advice(advised)
    plots: list[Path] = []
    if folder is not None:
        # matplotlib takes most of a second to import.
        from launchbench.show.advice_plot import write_advice_plot  # noqa: PLC0415

        plots = write_advice_plot(advised, folder)
    if as_json:
        typer.echo(advice_json(advised, plots))
    else:
        announce(plots)
