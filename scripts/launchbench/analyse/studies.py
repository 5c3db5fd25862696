"""Picks a study's measured cases out of a run, and lines them up along an axis."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from launchbench.analyse.findings import Findings
from launchbench.analyse.summary import Spread, Summary
from launchbench.read.names import Setting, split_settings


class Part(NamedTuple):
    """The cases of a study that share their axes."""

    suite: str
    numbers: tuple[str, ...]
    free: tuple[str, ...] = ()
    """The axes that can have a word."""
    figures: tuple[str, ...] = ()
    """Those that a case must have."""
    optional: tuple[str, ...] = ()
    """Axes that a name may leave out."""


ANATOMY = Part("anatomy", (), ("sync",), ("host_ns", "starts_ns", "ends_ns", "clock_error_ns"))
DURATION = Part("duration", ("ns",))
ARGUMENTS = Part("arguments", ("bytes",))
GEOMETRY = Part("geometry", ("blocks", "threads", "shared"))
GRAPH_LIFE = Part("graph_life", ("nodes",), ("topology",), ("later_launch_ns",))
GRAPH_UPDATE = Part("graph_life", ("nodes", "changed"))
COLD = Part(
    "cold", (), ("image", "loading"), ("context_ns", "load_ns", "lookup_ns", "first_launch_ns")
)
CONTENTION = Part("contention", ("threads",), ("streams",))
DISTRIBUTION = Part("tail", ("launches",), (), ("trip_p99_ns", "trip_p999_ns"))
AFTER_IDLE = Part("tail", ("idle_us",), ("host",))
QUEUE_DEPTH = Part("tail", ("stall_ms",), (), ("depth_launches",))
WHOLE_LOOP = Part(
    "whole_loop", ("length", "ns", "steps", "changing", "wait"), optional=("branches", "shapes")
)
_PARTS = (
    *(ANATOMY, DURATION, ARGUMENTS, GEOMETRY, GRAPH_LIFE, GRAPH_UPDATE),
    *(COLD, CONTENTION, DISTRIBUTION, AFTER_IDLE, QUEUE_DEPTH, WHOLE_LOOP),
)


@dataclass(frozen=True)
class Point:
    path: str
    settings: dict[str, Setting]
    figures: dict[str, Spread]
    """The case's own, with "time_ns" and "host_ns"."""
    case: Summary

    def number(self, axis: str) -> int:
        return int(self.settings[axis])

    def median(self, figure: str = "time_ns") -> float:
        return self.figures[figure].median


def points_of(findings: Findings, part: Part) -> list[Point]:
    """Of several kernels, it takes the first."""
    by_kernel: dict[str, list[Point]] = {}
    for name, case in findings.cases.items():
        if name.suite != part.suite or case.median_ns is None:
            continue
        bare, settings = split_settings(name.kernel)
        figures = case.figures | {"time_ns": Spread(case.median_ns, case.quartiles_ns)}
        if case.host_ns is not None:
            figures["host_ns"] = Spread(case.host_ns)
        if (
            settings.keys() - set(part.optional) == {*part.numbers, *part.free}
            and all(isinstance(settings[axis], int) for axis in part.numbers)
            and figures.keys() >= set(part.figures)
        ):
            by_kernel.setdefault(bare, []).append(Point(name.path, settings, figures, case))
    return next(iter(by_kernel.values()), [])


def studies_in(findings: Findings) -> list[str]:
    return list(dict.fromkeys(part.suite for part in _PARTS if points_of(findings, part)))


def grouped(points: list[Point], key: Callable[[Point], Setting]) -> dict[Setting, list[Point]]:
    groups: dict[Setting, list[Point]] = {}
    for point in points:
        groups.setdefault(key(point), []).append(point)
    return groups


def by_path(points: list[Point]) -> dict[str, list[Point]]:
    return {str(path): group for path, group in grouped(points, lambda point: point.path).items()}


def by_axis(points: list[Point], axis: str) -> dict[Setting, list[Point]]:
    return grouped(points, lambda point: point.settings[axis])


def first_path(points: list[Point]) -> list[Point]:
    """The points of the path that a sentence speaks of: chevrons, unless they were left out."""
    return [point for point in points if point.path == points[0].path]


def along(points: list[Point], axis: str) -> list[Point]:
    """In order, at that setting of the other axes which has the most points."""

    def others(point: Point) -> tuple[tuple[str, Setting], ...]:
        return tuple(each for each in point.settings.items() if each[0] != axis)

    fullest = Counter(map(others, points)).most_common(1)
    line = [point for point in points if others(point) == fullest[0][0]]
    return sorted(line, key=lambda point: point.number(axis))


def settles_at(points: list[Point], overhead: float) -> float | None:
    """The kernel length from which a path stays within `overhead` of the fused kernel.

    None if it never does. Between two lengths, its time above the fused kernel's is interpolated.
    """
    spare = [
        (point.number("ns"), point.median() * ((1 + overhead) / ratio.median - 1))
        for point in along(points, "ns")
        if (ratio := point.case.ratio_to_fused)
    ]
    last_over = max((i for i, (_, left) in enumerate(spare) if left < 0), default=None)
    if not spare or last_over == len(spare) - 1:
        return None
    if last_over is None:
        return spare[0][0]
    (before, lack), (after, left) = spare[last_over : last_over + 2]
    return before + (after - before) * lack / (lack - left)
