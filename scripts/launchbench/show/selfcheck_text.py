"""A self-check for the terminal, and as JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from rich.table import Table
from rich.text import Text

from launchbench.analyse.checks import Check
from launchbench.analyse.selfcheck import ROUNDS_PER_TRIAL, Evidence
from launchbench.show.terminal import new_table, plain_console
from launchbench.show.text import describe_machine, format_brief, printable

OUTCOMES = {True: "passed", False: "FAILED", None: ""}
_TIMERS = {
    "clock_reading_ns": "reading the host's clock takes {}",
    "event_pair_ns": "two events with nothing between them lie {} apart",
    "gpu_tick_ns": "the GPU's timer ticks every {}",
    "clock_error_ns": "the two clocks match within {}",
}


def describe_floors(evidence: Evidence) -> str:
    timers = evidence.timers_ns
    known = [
        form.format(format_brief(timers[key])) for key, form in _TIMERS.items() if key in timers
    ]
    return f"The timers' floor: {'; '.join(known) or 'not measured'}."


def describe_trials(evidence: Evidence) -> str:
    return (
        f"A trial is {ROUNDS_PER_TRIAL} rounds of enqueue, judged by its 99% interval against a "
        f"margin of {evidence.margin * 100:g}%."
    )


def checks_table(checks: list[Check]) -> Table:
    table = new_table("check", ["target", "found", ""])
    for column in table.columns:
        column.justify = "left"
    for check in checks:
        outcome = Text(OUTCOMES[check.passed], style="green" if check.passed else "red")
        table.add_row(Text(check.name), Text(check.target), Text(printable(check.found)), outcome)
    return table


def print_selfcheck(evidence: Evidence, checks: list[Check]) -> None:
    console = plain_console()
    console.print(checks_table(checks), "")
    console.print(describe_floors(evidence))
    console.print(describe_trials(evidence))
    console.print(describe_machine(evidence.context), style="bold")
    for note in evidence.notes:
        console.print(printable(note), style="yellow", soft_wrap=True)


def selfcheck_json(evidence: Evidence, checks: list[Check], folder: Path, plots: list[Path]) -> str:
    files = {"results": str(folder), "plots": [str(plot) for plot in plots]}
    return json.dumps(files | {"checks": list(map(asdict, checks))} | asdict(evidence), indent=2)
