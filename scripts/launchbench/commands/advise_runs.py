"""The parts of `launchbench advise` that measure: the fit's run, --verify and --check."""

from dataclasses import dataclass
from pathlib import Path

import typer

from launchbench.analyse.advice import choose
from launchbench.analyse.advice.check import (
    Trial,
    checks_of,
    draw_loops,
    draw_varied_loops,
    trials_of,
)
from launchbench.analyse.advice.loops import STUDY, measurements_in, point_of
from launchbench.analyse.advice.model import AnyLoop, Loop
from launchbench.analyse.advice.source import Source, read_source
from launchbench.analyse.findings import doubts_about, kernel_notes
from launchbench.analyse.machines import differences
from launchbench.commands.shared import announce
from launchbench.errors import ExitStatus, LaunchbenchError
from launchbench.measure import find_program, measure
from launchbench.read.costs import write_model
from launchbench.read.json_names import as_stored, gzipped_name
from launchbench.read.results import Results, read_results
from launchbench.read.runs import RESULTS_FILE
from launchbench.show.advice_check import Checked, check_json, print_check
from launchbench.show.text import format_brief

_LOOPS_FILE = "loops.json"
_CHECKED_LOOPS, _CHECKED_VARIED_LOOPS, _ROUNDS = 100, 60, 9
_WANTED_NS, _LONGEST_ROUND_NS = 30e9, 300e9


@dataclass(frozen=True)
class Gpu:
    program: Path | None
    device: int
    folder: Path

    def run(self, file_name: str, title: str, *flags: str) -> Results:
        file = self.folder / file_name
        # The program refuses to replace a plain file, and knows of no other.
        if (gzipped := gzipped_name(file)).exists():
            raise LaunchbenchError(f"{gzipped} holds an earlier run; choose another place")
        arguments = [f"--device={self.device}", f"--benchmark_filter=^{STUDY}/", *flags]
        status, _ = measure(find_program(self.program), arguments, file, title)
        if status != ExitStatus.DONE:
            raise typer.Exit(status)
        return read_results(file)

    def run_loops(self, loops: list[AnyLoop], rounds: int) -> Results:
        points = [f"--point={point_of(loop)}" for loop in loops]
        return self.run(_LOOPS_FILE, "loops: ", f"--benchmark_repetitions={rounds}", *points)


def measure_costs(gpu: Gpu) -> Source:
    gpu.run(RESULTS_FILE, "costs: ")
    return read_source(gpu.folder)


def verify(gpu: Gpu, source: Source, loop: AnyLoop) -> tuple[Trial, list[str]]:
    options = choose.advise(source.model, loop, with_pdl=False).options
    round_ns = sum(option.total_ns for option in options.values())
    if round_ns > _LONGEST_ROUND_NS:
        raise LaunchbenchError(
            f"one run on every path would take {format_brief(round_ns)}, past the limit of "
            f"{format_brief(_LONGEST_ROUND_NS)}; verify with fewer --steps"
        )
    run = gpu.run_loops([loop], min(max(int(_WANTED_NS / round_ns), 1), 2 * _ROUNDS - 1))
    return _trials(source, run)[0], _doubts(source, run)


def check_advice(
    gpu: Gpu, seed: int, recorded: Path | None, *, with_plot: bool, as_json: bool
) -> ExitStatus:
    if recorded:
        source, run = read_source(recorded), read_results(as_stored(recorded / _LOOPS_FILE))
        seen = _seen_by(source)
    else:
        source = measure_costs(gpu)
        write_model(source.model, gpu.folder)
        seen = _seen_by(source)
        loops = draw_loops(source.model, _CHECKED_LOOPS, seed, seen)
        loops += draw_varied_loops(source.model, _CHECKED_VARIED_LOOPS, seed, seen)
        run = gpu.run_loops(loops, _ROUNDS)
    trials = _trials(source, run)
    unseen = {trial.loop for trial in trials} - seen
    if sum(isinstance(loop, Loop) for loop in unseen) < _CHECKED_LOOPS:
        raise LaunchbenchError(f"a check needs {_CHECKED_LOOPS} loops that its fit never saw")
    notes = doubts_about(source.model.context) + kernel_notes(run.context) + _doubts(source, run)
    checked = Checked(source, trials, checks_of(trials), run.context, list(dict.fromkeys(notes)))
    if not as_json:
        print_check(checked)
    plots: list[Path] = []
    if with_plot:
        # matplotlib takes most of a second to import.
        from launchbench.show.advice_check_plot import write_check_plot  # noqa: PLC0415

        plots = write_check_plot(checked, gpu.folder)
    if as_json:
        typer.echo(check_json(checked, plots))
    else:
        announce(plots)
    return ExitStatus.DONE if all(check.passed for check in checked.checks) else ExitStatus.FINDING


def _seen_by(source: Source) -> set[AnyLoop]:
    return set(measurements_in(read_results(source.file).cases))


def _trials(source: Source, run: Results) -> list[Trial]:
    measured = measurements_in(run.cases)
    for loop in measured:
        source.require_costs_of(loop)
    trials = trials_of(source.model, measured)
    has_failed = any(case.status == "error" for case in run.cases)
    if has_failed or not trials or len(trials) < len(measured):
        lacking = next((case for case in run.cases if case.status != "measured"), None)
        why = f": {lacking.name}: {lacking.reason}" if lacking else ""
        raise LaunchbenchError(f"the loops were not measured on every path of {source.file}{why}")
    return trials


def _doubts(source: Source, run: Results) -> list[str]:
    unlike = differences([source.model.context], [run.context])
    return doubts_about(run.context) + [f"The fit's machine differs: {each}" for each in unlike]
