"""Advice for the terminal, and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from launchbench.analyse.advice.check import Trial
from launchbench.analyse.advice.choose import GRAPH, WORTH_A_CHANGE, Advice, Option
from launchbench.analyse.advice.model import AnyLoop
from launchbench.analyse.advice.source import Source
from launchbench.analyse.summary import BASELINE
from launchbench.show.advice_code import code_lines, demands
from launchbench.show.terminal import new_table, plain_console
from launchbench.show.text import counted, describe_machine, format_brief, format_ratio, printable

WAYS = {
    "chevron": "chevrons",
    "kernel_get": "klaunch::launch",
    "replay": "klaunch::replay",
    "graph_patched": "a graph of your own",
    "pdl": "dependent launches",
    "replay_pdl": "klaunch::replay with dependent launches",
    "graph_patched_pdl": "a graph with dependent launches",
}


@dataclass(frozen=True)
class Advised:
    advice: Advice
    source: Source
    notes: list[str]
    verified: Trial | None = None

    @property
    def context(self) -> dict[str, Any]:
        return self.source.model.context


def describe_loop(loop: AnyLoop) -> str:
    branches = f" on {loop.branches} branches" * (loop.branches > 1)
    changes = f"{loop.changing or 'none'} with new arguments"
    return (
        f"{counted(loop.steps, 'step')} of {counted(loop.kernels, 'kernel')} of "
        f"{format_brief(loop.duration_ns)}{branches}, "
        f"{'other functions in each step' if loop.new_shapes else changes}, "
        f"{'waiting after each step' if loop.waits else 'with no wait between steps'}"
    )


def describe_source(source: Source) -> str:
    origin = "the recorded reference run" if source.is_reference else str(source.file)
    error = source.model.median_error
    return printable(f"Costs are fitted to {origin}, with a median error of {error:.1%}.")


def conclusions(advice: Advice) -> Iterator[str]:
    options = advice.options
    winner, chevron, graph = options[advice.winner], options[BASELINE], options[GRAPH]
    gain = chevron.total_ns / winner.total_ns
    yield f"Use {WAYS[winner.path]} ({winner.path}): {format_brief(winner.total_ns)}" + (
        "." if winner is chevron else f", {gain:.2f}x as fast as chevrons."
    )
    if graph.pays_back_steps is None:
        yield "A graph never pays back."
    else:
        saved = chevron.step_ns - graph.step_ns
        share = saved / chevron.step_ns
        yield (
            f"A graph pays back from {counted(graph.pays_back_steps, 'step')} on, "
            f"{'and saves' if share > WORTH_A_CHANGE else 'but saves only'} "
            f"{format_brief(saved)} a step ({share:.1%})."
        )


def _alternatives(advice: Advice) -> Iterator[str]:
    winner = advice.options[advice.winner]
    best = min(advice.options.values(), key=lambda option: option.total_ns)
    saved = 1 - best.total_ns / winner.total_ns
    if not best.is_candidate and saved > WORTH_A_CHANGE:
        yield f"If the kernels can be changed, {best.path} saves {saved:.0%} more: pass --pdl."
    elif best is not winner:
        yield f"{best.path} would save only {saved:.1%}, and asks more of the code."


def _table(advice: Advice, verified: Trial | None) -> Table:
    headings = ["predicted", *["measured", "error"] * bool(verified), "to chevron"]
    table = new_table("path", [*headings, "set-up", "each step", "pays back at"])
    for path, option in advice.options.items():
        measured = []
        if verified:
            measured = [format_brief(verified.measured_ns[path]), f"{verified.error(path):+.1%}"]
        table.add_row(
            Text(path),
            format_brief(option.total_ns),
            *measured,
            format_ratio(option.total_ns / advice.options[BASELINE].total_ns),
            format_brief(option.set_up_ns) if option.set_up_ns else "",
            format_brief(option.step_ns),
            "" if path == BASELINE else _payback(option),
            style="bold" if path == advice.winner else None if option.is_candidate else "dim",
        )
    return table


def _payback(option: Option) -> str:
    return "never" if option.pays_back_steps is None else counted(option.pays_back_steps, "step")


def _loss(advice: Advice, verified: Trial) -> float:
    with_pdl = all(option.is_candidate for option in advice.options.values())
    return verified.loss(advice.winner, with_pdl=with_pdl)


def print_advice(advised: Advised) -> None:
    advice, console = advised.advice, plain_console()
    console.print(f"{describe_loop(advice.loop)}:", end="\n\n")
    console.print(_table(advice, advised.verified))
    console.print()
    for line in conclusions(advice):
        console.print(line, style="bold")
    for line in _alternatives(advice):
        console.print(line)
    if advised.verified:
        loss = _loss(advice, advised.verified)
        how = f"{loss:.1%} slower than the fastest" if loss else "the fastest"
        console.print(f"As measured, {advice.winner} was {how}.")
    console.print("\nWhat it demands:")
    for demand in demands(advice.winner, advice.loop):
        console.print(f"- {demand}")
    console.print()
    for line in code_lines(advice.winner, advice.loop):
        console.print(f"    {line}", soft_wrap=True)
    console.print(f"\n{describe_source(advised.source)}")
    console.print(describe_machine(advised.context), style="bold")
    for note in advised.notes:
        console.print(printable(note), style="yellow", soft_wrap=True)


def advice_json(advised: Advised, plots: list[Path]) -> str:
    advice, verified = advised.advice, advised.verified
    paths = [
        asdict(option) | {"measured_ns": verified.measured_ns[path] if verified else None}
        for path, option in advice.options.items()
    ]
    document = {
        "loop": advice.loop._asdict(),
        "winner": advice.winner,
        "graph_pays_back_steps": advice.options[GRAPH].pays_back_steps,
        "paths": paths,
        "demands": demands(advice.winner, advice.loop),
        "code": "\n".join(code_lines(advice.winner, advice.loop)),
        "results": None if advised.source.is_reference else str(advised.source.file),
        "costs_ns": asdict(advised.source.model.costs),
        "notes": advised.notes,
        "plots": [str(plot) for plot in plots],
    }
    return json.dumps(document, indent=2)
