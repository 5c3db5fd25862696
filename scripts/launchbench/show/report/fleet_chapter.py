"""The chapter on many runs: which stand out, and how the kinds of machine compare."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from launchbench.analyse.fleet.digest import Digest
from launchbench.analyse.fleet.groups import DEVIATIONS, LEAST_NS, LEAST_RUNS, Group, Outlier
from launchbench.analyse.fleet.survey import Survey
from launchbench.show.report.document import (
    Cell,
    Chapter,
    Number,
    Painter,
    Section,
    Table,
    count,
    nanoseconds,
)
from launchbench.show.text import counted
from launchbench.show.text import format_brief as brief

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUTLIERS_NAMED, _GROUPS_COMPARED, _KEY_CASES = 10, 7, 4
_PREFERRED = "enqueue/chevron/", "device/chevron/", "round_trip/chevron/", "throughput/graph/"


def label_of(run: Digest) -> str:
    if run.is_recorded:
        return f"reference {run.file.parent.name}"
    forms = {"rank": "rank {}", "host_name": "host {}", "device": "GPU {}"}
    known = {key: run.context[key] for key in forms if run.context.get(key) is not None}
    if known.keys() <= {"device"}:
        return str(run.file)
    return f"{', '.join(forms[key].format(value) for key, value in known.items())} ({run.file})"


def key_cases(survey: Survey) -> list[str]:
    """The few that stand for a machine, of those that most runs have."""
    runs: dict[str, int] = {}
    for group in survey.groups:
        for case, typical in group.typical.items():
            runs[case] = runs.get(case, 0) + typical.runs
    ranked = sorted(runs, key=lambda case: (-runs[case], not case.startswith(_PREFERRED)))
    return ranked[:_KEY_CASES]


def fleet_chapter(survey: Survey, paint: Painter) -> Chapter:
    runs, kinds = counted(len(survey.runs), "run"), counted(len(survey.groups), "kind")
    chapter = Chapter(f"{runs} on {kinds} of machine", [], [])
    cases = key_cases(survey)
    outliers = [outlier for group in survey.groups for outlier in group.outliers]
    judged = [g for g in survey.groups if any(t.runs >= LEAST_RUNS for t in g.typical.values())]
    chapter.findings += _about_failures(survey.runs)
    chapter.findings += map(_about_outlier, outliers[:_OUTLIERS_NAMED])
    if (unnamed := len(outliers) - _OUTLIERS_NAMED) > 0:
        chapter.findings.append(f"The table of outliers has {unnamed:,} more.")
    chapter.findings += [
        f"None of the {sum(bool(run.times) for run in group.runs):,} timed runs on {group.name} "
        "stands out."
        for group in judged[:_GROUPS_COMPARED]
        if not group.outliers
    ]
    if judged:
        pictures = paint(_spread_figures(judged, cases), chapter.warnings)
        tables = [_outlier_table(outliers)] if outliers else []
        rule = [_rule(survey.threshold)]
        chapter.sections.append(Section("Which runs stand out?", rule, pictures, tables))
    elif len(survey.groups) < len(survey.runs):
        chapter.findings.append(f"No search for outliers: it needs {LEAST_RUNS} like runs.")
    if len(survey.groups) > 1:
        _add_comparison(chapter, survey.groups[:_GROUPS_COMPARED], cases, paint)
    chapter.sections.append(Section("Every run", [], [], [_run_table(survey, cases)]))
    return chapter


def _about_failures(runs: list[Digest]) -> list[str]:
    """The rarest first: what fails everywhere says nothing of a machine."""
    alike: dict[tuple[str, ...], list[Digest]] = defaultdict(list)
    for run in runs:
        if run.failures:
            alike[tuple(run.failures)].append(run)
    return [
        f"Failed: {label_of(first)}{f' and {len(rest):,} more' if rest else ''}, in "
        f"{counted(len(first.failures), 'case')}, from {first.failures[0]}."
        for first, *rest in sorted(alike.values(), key=len)[:_OUTLIERS_NAMED]
    ]


def _about_outlier(outlier: Outlier) -> str:
    worst, others = outlier.departures[0], len(outlier.departures) - 1
    more = f", and departs in {counted(others, 'other case')}" if others else ""
    differs = "; ".join(outlier.differences)
    description = f"Its {differs}." if differs else "Its description is like the others'."
    return " ".join(
        [
            f"{'Slow' if worst.ratio > 1 else 'Fast'}: {label_of(outlier.run)}.",
            f"It takes {brief(worst.time_ns)} in {worst.case}, {worst.ratio:.2f}x the usual "
            f"{brief(worst.typical_ns)}{more}.",
            description,
            *outlier.run.doubts,
        ]
    )


def _rule(threshold: float) -> str:
    return (
        "Runs with the same model of GPU and CPU are a group. A run stands out in a case if its "
        f"median and the group's are a factor of over {1 + threshold:g}, {LEAST_NS} ns and "
        f"{DEVIATIONS} robust deviations apart, and its own quartiles do not reach the "
        "group's median."
    )


def _outlier_table(outliers: list[Outlier]) -> Table:
    headings = ["run", "worst case", "its ns", "usual ns", "ratio", "cases", "what differs"]
    rows: list[list[Cell]] = [
        [
            label_of(outlier.run),
            (worst := outlier.departures[0]).case,
            nanoseconds(worst.time_ns),
            nanoseconds(worst.typical_ns),
            Number(f"{worst.ratio:.2f}x", worst.ratio),
            count(len(outlier.departures)),
            "; ".join(outlier.differences + outlier.run.doubts),
        ]
        for outlier in outliers
    ]
    return Table(counted(len(rows), "outlier"), headings, rows)


def _add_comparison(
    chapter: Chapter, groups: list[Group], cases: list[str], paint: Painter
) -> None:
    first, *others = groups
    for group in others:
        ratios = [
            f"{_ratio(group, first, case):.2f}x in {case}"
            for case in cases
            if case in group.typical and case in first.typical
        ]
        if ratios:
            chapter.findings.append(
                f"Against {first.name}, {group.name} takes {', '.join(ratios)}."
            )
    headings = ["case", f"{first.name}, ns"]
    headings += [heading for group in others for heading in (f"{group.name}, ns", "ratio")]
    shared = [case for case in first.typical if any(case in group.typical for group in others)]
    rows: list[list[Cell]] = []
    for case in shared:
        rows.append([case, nanoseconds(first.typical[case].median_ns)])
        for group in others:
            if case in group.typical:
                ratio = _ratio(group, first, case)
                rows[-1] += (
                    nanoseconds(group.typical[case].median_ns),
                    Number(f"{ratio:.2f}x", ratio),
                )
            else:
                rows[-1] += "", ""
    caution = (
        "Each time is the median over that kind's runs. Runs on different machines are not "
        "paired, so these ratios have no interval. Only device is the GPU's alone: the other "
        "suites depend on the host too."
    )
    pictures = paint(_kind_figures(groups, shared), chapter.warnings)
    table = Table(counted(len(rows), "shared case"), headings, rows)
    chapter.sections.append(Section("How do the machines compare?", [caution], pictures, [table]))


def _ratio(group: Group, first: Group, case: str) -> float:
    return group.typical[case].median_ns / first.typical[case].median_ns


def _run_table(survey: Survey, cases: list[str]) -> Table:
    rows: list[list[Cell]] = [
        [
            label_of(run),
            *(nanoseconds(run.times[c].median) if c in run.times else "" for c in cases),
            group.name,
            " ".join(run.doubts + [f"Failed: {each}." for each in run.failures[:1]]),
        ]
        for group in survey.groups
        for run in group.runs
    ]
    headings = ["run", *(f"{case}, ns" for case in cases), "machine", "remarks"]
    return Table(counted(len(rows), "run"), headings, rows)


def _spread_figures(groups: list[Group], cases: list[str]) -> Iterator[tuple[str, "Figure"]]:
    from launchbench.show.report.fleet_plots import spread_figure  # noqa: PLC0415

    for number, group in enumerate(groups[:_GROUPS_COMPARED], start=1):
        yield f"runs-{number}", spread_figure(group, cases)


def _kind_figures(groups: list[Group], cases: list[str]) -> Iterator[tuple[str, "Figure"]]:
    from launchbench.show.report.fleet_plots import kinds_figure  # noqa: PLC0415

    if cases:
        yield "machines", kinds_figure(groups, cases)
