"""The brief screen's table: the known paths, or else a file's first cases."""

from launchbench.analyse.findings import Findings
from launchbench.analyse.foreign import ForeignFindings
from launchbench.analyse.summary import CONFIDENCE
from launchbench.show.brief.excerpt import MEASURES, MOST_ROWS, Excerpt, plain_name_of, why_no_time
from launchbench.show.brief.page import Page
from launchbench.show.text import counted, format_ns, format_time, shortened

_SHORT_HEADS = {
    "enqueue": "CPU",
    "device": "GPU",
    "throughput": "sustained",
    "round_trip": "latency",
}
_TIME_WIDTH = 14
_WIDEST_NS = 1e10


def paths_table(page: Page, excerpt: Excerpt) -> list[str]:
    def cell(suite: str, path: str) -> str:
        case = excerpt.case(suite, path)
        if not case or not (median := case.median_ns):
            return why_no_time(case)
        return format_ns(median) if median < _WIDEST_NS else f"{median:.3g}"

    suites, paths = excerpt.suites, excerpt.paths
    cells = [[cell(suite, path) for suite in suites] for path in paths]
    units = ["(ns)"] * len(suites)
    heads = [*zip(*map(_two_lines, suites), strict=True), units]
    short_heads = [[""] * len(suites), [_SHORT_HEADS[suite] for suite in suites], units]
    plain = ["", "", "way to launch", *map(plain_name_of, paths)]
    own = ["", "", "path", *(page.name(path, 20) for path in paths)]
    both = [
        f"{name:<20}  {path}" if name != path else name
        for name, path in zip(plain, own, strict=True)
    ]
    return page.table(
        *(
            [[name, *row] for name, row in zip(names, [*top, *cells], strict=True)]
            for names, top in (
                (both, heads),
                (plain, heads),
                (plain, short_heads),
                (own, short_heads),
            )
        )
    )


def paths_key(excerpt: Excerpt) -> str:
    kernel = shortened(excerpt.kernel, 24)
    intervals = f"{CONFIDENCE:.0%} intervals in parentheses"
    return f"Medians for the kernel '{kernel}'; {intervals}. {excerpt.describe_graph()}"


def cases_table(page: Page, findings: Findings | ForeignFindings) -> list[str]:
    cases = findings.cases.values() if isinstance(findings, Findings) else findings.cases
    timed = [(str(case.name), case.median_ns) for case in cases if case.median_ns]
    rows = [
        [page.name(name, page.width - _TIME_WIDTH), format_time(ns)]
        for name, ns in timed[:MOST_ROWS]
    ]
    if not rows:
        return []
    rest = [f"and {counted(len(timed) - len(rows), 'other')}"] * (len(timed) > len(rows))
    return page.table([["benchmark", "median time"], *rows]) + rest


def _two_lines(suite: str) -> tuple[str, str]:
    first, per, second = MEASURES[suite].partition(" per ")
    if not per:
        first, _, second = first.partition(" ")
    return first, f"{per}{second}".strip()
