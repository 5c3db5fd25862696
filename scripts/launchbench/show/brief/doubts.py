"""What failed in a run and what puts its figures in doubt, in the lines that are left."""

from launchbench.analyse.findings import Findings
from launchbench.analyse.foreign import ForeignFindings
from launchbench.show.brief.excerpt import KNOWN_PATHS, Excerpt
from launchbench.show.brief.page import Page
from launchbench.show.text import counted, shortened

_LINES_EACH = 2


def failures_in(findings: Findings | ForeignFindings) -> list[str]:
    return _unmeasured(findings, "error", "Failed")


def skips_in(findings: Findings | ForeignFindings, excerpt: Excerpt | None) -> list[str]:
    """Beside a table of paths, only those that explain a gap in it."""
    if excerpt is None:
        return _unmeasured(findings, "skipped", "Skipped")
    paths_by_reason: dict[str, dict[str, None]] = {}
    for path in dict.fromkeys([*KNOWN_PATHS, *excerpt.paths]):
        for suite in excerpt.suites:
            if (case := excerpt.case(suite, path)) and case.status == "skipped":
                paths_by_reason.setdefault(case.reason, {})[path] = None
    return [f"Skipped {', '.join(paths)}: {reason}" for reason, paths in paths_by_reason.items()]


def fit_warnings(page: Page, warnings: list[str], most_lines: int) -> list[str]:
    """Counts those that do not fit."""
    lines: list[str] = []
    for shown, warning in enumerate(warnings):
        left = len(warnings) - shown
        if (room := most_lines - len(lines) - (left > 1)) < 1:
            return [*lines, f"And {counted(left, 'more warning')}, in the full output."]
        lines += page.paragraph(warning, min(room, _LINES_EACH))
    return lines


def _unmeasured(findings: Findings | ForeignFindings, status: str, label: str) -> list[str]:
    cases = findings.cases.values() if isinstance(findings, Findings) else findings.cases
    found = [(str(case.name), case.reason) for case in cases if case.status == status]
    if not found:
        return []
    name, reason = found[0]
    count = f"{len(found):,} of {counted(len(cases), 'case')}"
    return [f"{label}: {count}. First, {shortened(name, 60, keep_end=True)}: {reason}"]
