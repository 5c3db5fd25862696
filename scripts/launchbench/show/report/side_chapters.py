"""The chapters on a trace and on the harness's own accuracy."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from launchbench.analyse.checks import checks_of
from launchbench.analyse.selfcheck import Evidence
from launchbench.analyse.trace.diagnosis import Examined
from launchbench.analyse.trace.usage import Usage
from launchbench.show import trace_text
from launchbench.show.report.document import Cell, Chapter, Number, Painter, Section, Table, count
from launchbench.show.selfcheck_text import OUTCOMES, describe_floors, describe_trials
from launchbench.show.text import describe_machine

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TRUST = "How far can these figures be trusted?"


def trace_chapter(examined: Examined, file: Path, paint: Painter) -> Chapter:
    def figures() -> Iterator[tuple[str, "Figure"]]:
        from launchbench.show.timeline import timeline_figures  # noqa: PLC0415

        yield from timeline_figures(examined)

    diagnosis = examined.diagnosis
    findings = [trace_text.VERDICTS[diagnosis.verdict], " ".join(trace_text.prediction(diagnosis))]
    chapter = Chapter(
        f"The trace {file.name}", list(filter(None, findings)), [], [*diagnosis.notes]
    )
    words = ["Each gap in the GPU's work is put down to what the GPU was waiting for."]
    words += [trace_text.describe_step(diagnosis.step)] if diagnosis.step else []
    words += [line.strip() for line in trace_text.hazard_lines(diagnosis.hazards)]
    tables = [_usage_table(*each) for each in trace_text.usage_rows(diagnosis)]
    pictures = paint(figures(), chapter.warnings)
    chapter.sections.append(Section("What do launches cost this program?", words, pictures, tables))
    return chapter


def _usage_table(corner: str, usages: list[tuple[str, Usage]]) -> Table:
    causes = trace_text.CAUSES
    rows: list[list[Cell]] = []
    for name, usage in usages:
        times = usage.busy_us, *map(usage.idle_us.__getitem__, causes), usage.launch_calls_us
        rows.append([name, count(usage.kernels)])
        rows[-1] += [Number(trace_text.format_us(time), time) for time in times]
    idle = [f"idle, {words}" for words in causes.values()]
    return Table(f"By {corner}", [corner, "kernels", "busy", *idle, "in launch calls"], rows)


def selfcheck_chapter(evidence: Evidence | None, paint: Painter) -> Chapter:
    if evidence is None:
        advice = (
            "No self-check was given. launchbench selfcheck measures the harness against known "
            "truths; pass its folder to launchbench report to have it here."
        )
        return Chapter("The self-check", [], [Section(_TRUST, [advice])])

    checks = checks_of(evidence)

    def figures() -> Iterator[tuple[str, "Figure"]]:
        from launchbench.show.selfcheck_plot import selfcheck_figures  # noqa: PLC0415

        yield from selfcheck_figures(evidence, checks)

    made = [check for check in checks if check.passed is not None]
    missed = [check for check in made if not check.passed]
    summary = (
        f"The harness met {len(made) - len(missed)} of the {len(made)} targets it was held to."
    )
    warnings = [f"The self-check missed a target, {each.name}: {each.found}." for each in missed]
    warnings += [f"In the self-check: {note}" for note in evidence.notes]
    chapter = Chapter("The self-check", [summary], [], warnings)
    words = [describe_floors(evidence), describe_trials(evidence)]
    words.append(f"It ran on {describe_machine(evidence.context)}.")
    rows: list[list[Cell]] = [[c.name, c.target, c.found, OUTCOMES[c.passed]] for c in checks]
    table = Table("The checks", ["check", "target", "found", "outcome"], rows)
    chapter.sections.append(Section(_TRUST, words, paint(figures(), warnings), [table]))
    return chapter
