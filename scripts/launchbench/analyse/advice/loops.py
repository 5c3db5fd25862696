"""Loops as the `whole_loop` study names and measures them."""

from collections.abc import Iterable
from typing import NamedTuple

from launchbench.analyse.advice.model import PATHS, AnyLoop, Loop, varied
from launchbench.analyse.summary import summarise
from launchbench.read.names import split_axes
from launchbench.read.results import Case

STUDY = "whole_loop"
_AXES = ("length", "ns", "steps", "changing", "wait")
# A name leaves these out where they are 1. Shapes that never repeat are shapes:0.
_OPTIONAL_AXES = ("branches", "shapes")


class Measured(NamedTuple):
    total_ns: float
    in_calls_ns: float | None


Measurements = dict[AnyLoop, dict[str, Measured]]
"""By loop and path."""


def point_of(loop: AnyLoop) -> str:
    ns = max(round(loop.duration_ns), 1)
    values = (loop.kernels, ns, loop.steps, loop.changing, int(loop.waits))
    optional = zip(_OPTIONAL_AXES, (loop.branches, int(not loop.new_shapes)), strict=True)
    axes = [*zip(_AXES, values, strict=True), *(each for each in optional if each[1] != 1)]
    return "/".join([STUDY, *(f"{axis}:{value}" for axis, value in axes)])


def loop_at(kernel: str) -> AnyLoop | None:
    """From the end of a case's name."""
    _, axes = split_axes(kernel)
    branches, shapes = (axes.pop(axis, 1) for axis in _OPTIONAL_AXES)
    if axes.keys() != set(_AXES) or 0 in (axes["length"], axes["steps"], branches) or shapes > 1:
        return None
    loop = Loop(*(axes[axis] for axis in _AXES))._replace(waits=bool(axes["wait"]))
    return varied(loop, branches, new_shapes=shapes == 0)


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
