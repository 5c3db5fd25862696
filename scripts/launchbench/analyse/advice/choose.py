"""Which path to take, and when a graph pays back."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from launchbench.analyse.advice.model import (
    PATHS,
    PLAIN_PATHS,
    AnyLoop,
    Numbers,
    direct_steps,
    predict,
    set_up_ns,
)
from launchbench.analyse.summary import BASELINE
from launchbench.read.costs import CostModel, Costs

GRAPH = "graph_patched"
WORTH_A_CHANGE = 0.02
"""A path must gain this much over one that asks less of the code."""
MOST_STEPS = 10**9


@dataclass(frozen=True)
class Option:
    path: str
    total_ns: float
    set_up_ns: float
    """Part of the total. 0 for a replay that ends before it makes its graph."""
    step_ns: float
    """What each further step adds in a long run."""
    pays_back_steps: int | None
    """From this many steps on it beats chevrons. None for never."""
    is_candidate: bool


@dataclass(frozen=True)
class Advice:
    loop: AnyLoop
    winner: str
    options: dict[str, Option]


def known_paths(model: CostModel) -> tuple[str, ...]:
    return PATHS if model.context.get("has_pdl") else PLAIN_PATHS


def winners(costs: Costs, paths: tuple[str, ...], loop: AnyLoop) -> Numbers:
    """Places in `paths`: the first whose time is close enough to the best."""
    totals = np.array([predict(costs, path, loop).total_ns for path in paths])
    return np.argmax(totals <= totals.min(axis=0) * (1 + WORTH_A_CHANGE), axis=0)


def winner(model: CostModel, loop: AnyLoop, *, with_pdl: bool) -> str:
    candidates = known_paths(model) if with_pdl else PLAIN_PATHS
    return candidates[int(winners(model.costs, candidates, loop))]


def advise(model: CostModel, loop: AnyLoop, *, with_pdl: bool) -> Advice:
    options = {
        path: _option(model.costs, path, loop, is_candidate=with_pdl or path in PLAIN_PATHS)
        for path in known_paths(model)
    }
    return Advice(loop, winner(model, loop, with_pdl=with_pdl), options)


def _total_ns(costs: Costs, path: str, loop: AnyLoop, steps: int) -> float:
    return float(predict(costs, path, loop._replace(steps=float(steps))).total_ns)


def _option(costs: Costs, path: str, loop: AnyLoop, *, is_candidate: bool) -> Option:
    long, longer = (_total_ns(costs, path, loop, n * MOST_STEPS) for n in (1, 2))
    has_graph = path.startswith("graph") or loop.steps > direct_steps(loop.kernels)
    return Option(
        path,
        _total_ns(costs, path, loop, loop.steps),
        float(set_up_ns(costs, path, loop.kernels, loop.branches)) if has_graph else 0,
        (longer - long) / MOST_STEPS,
        _pays_back(costs, path, loop),
        is_candidate,
    )


def _pays_back(costs: Costs, path: str, loop: AnyLoop) -> int | None:
    def is_ahead(steps: int) -> bool:
        return _total_ns(costs, path, loop, steps) < _total_ns(costs, BASELINE, loop, steps)

    if not is_ahead(MOST_STEPS):
        return None
    # A replay can lead in its direct steps, and fall behind when it builds its graph.
    built = int(direct_steps(loop.kernels)) + 1 if path.startswith("replay") else 1
    steps = bisect_left(range(MOST_STEPS), True, lo=built, key=is_ahead)
    while steps > 1 and is_ahead(steps - 1):
        steps -= 1
    return steps
