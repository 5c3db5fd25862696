"""The check of the advice, for the terminal and as JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from launchbench.analyse.advice.check import Trial, is_launch_bound
from launchbench.analyse.advice.model import VariedLoop
from launchbench.analyse.advice.source import Source
from launchbench.analyse.checks import Check
from launchbench.show.advice_text import describe_source
from launchbench.show.selfcheck_text import checks_table
from launchbench.show.terminal import plain_console
from launchbench.show.text import describe_machine, printable


@dataclass(frozen=True)
class Checked:
    source: Source
    trials: list[Trial]
    checks: list[Check]
    context: dict[str, Any]
    notes: list[str]


def describe_trials(checked: Checked) -> str:
    loops = [trial.loop for trial in checked.trials]
    bound = sum(is_launch_bound(checked.source.model, loop) for loop in loops)
    varied = sum(isinstance(loop, VariedLoop) for loop in loops)
    return (
        f"{len(loops)} random loops that the fit never saw: {bound} launch-bound, "
        f"{sum(loop.waits for loop in loops)} with waits, and "
        f"{sum(loop.changing > 0 for loop in loops)} with changing arguments."
    ) + f" {varied} of them are varied: they have branches, new shapes or both." * (varied > 0)


def print_check(checked: Checked) -> None:
    console = plain_console()
    console.print(checks_table(checked.checks), "")
    console.print(describe_trials(checked))
    console.print(describe_source(checked.source))
    console.print(describe_machine(checked.context), style="bold")
    for note in checked.notes:
        console.print(printable(note), style="yellow", soft_wrap=True)


def check_json(checked: Checked, plots: list[Path]) -> str:
    document = {
        "checks": list(map(asdict, checked.checks)),
        "trials": [asdict(trial) | {"loop": trial.loop._asdict()} for trial in checked.trials],
        "notes": checked.notes,
        "plots": [str(plot) for plot in plots],
    }
    return json.dumps(document, indent=2)
