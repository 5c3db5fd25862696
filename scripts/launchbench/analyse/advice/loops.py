"""Loops as the `whole_loop` study names and measures them."""

from collections.abc import Iterable
from typing import NamedTuple

from launchbench.analyse.advice.model import PATHS, Loop
from launchbench.analyse.summary import summarise
from launchbench.read.names import split_axes
from launchbench.read.results import Case

STUDY = "whole_loop"
_AXES = ("length", "ns", "steps", "changing", "wait")


class Measured(NamedTuple):
    total_ns: float
    in_calls_ns: float | None


Measurements = dict[Loop, dict[str, Measured]]
"""By loop and path."""


def point_of(loop: Loop) -> str:
    values = loop._replace(duration_ns=max(round(loop.duration_ns), 1), waits=int(loop.waits))
    return "/".join([STUDY, *(f"{axis}:{v}" for axis, v in zip(_AXES, values, strict=True))])


def loop_at(kernel: str) -> Loop | None:
    """From the end of a case's name."""
    _, axes = split_axes(kernel)
    if axes.keys() != set(_AXES) or not axes["length"] or not axes["steps"]:
        return None
    return Loop(*(axes[axis] for axis in _AXES))._replace(waits=bool(axes["wait"]))


def measurements_in(cases: Iterable[Case]) -> Measurements:
    found: Measurements = {}
    for case in summarise(c for c in cases if c.name.suite == STUDY and c.name.path in PATHS):
        if case.median_ns and (loop := loop_at(case.name.kernel)):
            kernels = float(loop.kernels * loop.steps)
            in_calls_ns = case.host_ns * kernels if case.host_ns else None
            found.setdefault(loop, {})[case.name.path] = Measured(
                case.median_ns * kernels, in_calls_ns
            )
    return found
