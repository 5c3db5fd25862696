"""Holds the advice against random loops that the fit never saw."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from launchbench.analyse.advice.choose import GRAPH, known_paths, winner
from launchbench.analyse.advice.loops import Measurements
from launchbench.analyse.advice.model import (
    CHECKED_BRANCHES,
    FEWEST_FOR_NEW_SHAPES,
    PLAIN_PATHS,
    AnyLoop,
    Loop,
    VariedLoop,
    predict,
    varied,
)
from launchbench.analyse.checks import Check
from launchbench.analyse.summary import BASELINE
from launchbench.read.costs import CostModel

NEAR_BEST = 0.05
_MEDIAN_ERROR, _HIGH_ERROR, _NEAR_BEST_SHARE = 0.10, 0.20, 0.95
_MOST_KERNELS, _MOST_STEPS = 2000, 1000
_SHORTEST_NS, _LONGEST_NS, _LONGEST_RUN_NS = 100, 200_000, 50e6


@dataclass(frozen=True)
class Trial:
    loop: AnyLoop
    predicted_ns: dict[str, float]
    measured_ns: dict[str, float]
    advised: str
    advised_with_pdl: str

    def error(self, path: str) -> float:
        return self.predicted_ns[path] / self.measured_ns[path] - 1

    def loss(self, path: str, *, with_pdl: bool = False) -> float:
        """How much longer than the best that path took."""
        best = min(ns for each, ns in self.measured_ns.items() if with_pdl or each in PLAIN_PATHS)
        return self.measured_ns[path] / best - 1


def is_launch_bound(model: CostModel, loop: AnyLoop) -> bool:
    """Whether the GPU is done with a kernel before the host has launched the next."""
    return bool(loop.duration_ns < _launch_bound_below_ns(model))


def _launch_bound_below_ns(model: CostModel) -> float:
    spare_ns = model.costs.chevron_call - model.costs.stream_gap
    # A fast host keeps ahead of even the shortest kernel, whose launch still outweighs it.
    return min(max(spare_ns, 5 * _SHORTEST_NS), _LONGEST_NS / 2)


def _predicted_ns(model: CostModel, loop: AnyLoop) -> dict[str, float]:
    return {path: float(predict(model.costs, path, loop).total_ns) for path in known_paths(model)}


def draw_loops(model: CostModel, count: int, seed: int, seen: set[AnyLoop]) -> list[AnyLoop]:
    """Log-uniform, and in turn launch-bound and not, with waits and not, and changing and not."""
    chance = random.Random(seed)
    return _fitting(model, count, seen, lambda number: _draw(model, chance, number, 1))


def draw_varied_loops(model: CostModel, count: int, seed: int, seen: set[AnyLoop]) -> list[AnyLoop]:
    """The same, and in turn with branches, with new shapes, and with both."""
    chance = random.Random(f"varied {seed}")

    def draw(number: int) -> AnyLoop:
        loop = _draw(model, chance, number, max(CHECKED_BRANCHES, FEWEST_FOR_NEW_SHAPES))
        branches = 1 if number % 3 == 1 else chance.randint(2, CHECKED_BRANCHES)
        return varied(loop, branches, new_shapes=number % 3 != 0)

    return _fitting(model, count, seen, draw)


def _draw(model: CostModel, chance: random.Random, number: int, fewest_kernels: int) -> Loop:
    def whole(least: float, most: float) -> int:
        return int(math.exp(chance.uniform(math.log(least), math.log(most + 1))))

    border_ns = math.ceil(_launch_bound_below_ns(model))
    kernels, steps = whole(fewest_kernels, _MOST_KERNELS), whole(1, _MOST_STEPS)
    ns = whole(border_ns, _LONGEST_NS) if number % 2 else whole(_SHORTEST_NS, border_ns - 1)
    changing = whole(1, kernels) if number // 4 % 2 else 0
    return Loop(kernels, ns, steps, changing, bool(number // 2 % 2))


def _fitting(
    model: CostModel, count: int, seen: set[AnyLoop], draw: Callable[[int], AnyLoop]
) -> list[AnyLoop]:
    loops: list[AnyLoop] = []
    while len(loops) < count:
        loop = draw(len(loops))
        slowest_ns = max(_predicted_ns(model, loop).values())
        if slowest_ns <= _LONGEST_RUN_NS and loop not in seen and loop not in loops:
            loops.append(loop)
    return loops


def trials_of(model: CostModel, measured: Measurements) -> list[Trial]:
    """A loop that lacks a path is left out."""
    trials = []
    for loop, by_path in measured.items():
        if by_path.keys() >= set(known_paths(model)):
            plain, with_pdl = (winner(model, loop, with_pdl=flag) for flag in (False, True))
            predicted = _predicted_ns(model, loop)
            found = {path: by_path[path].total_ns for path in predicted}
            trials.append(Trial(loop, predicted, found, plain, with_pdl))
    return trials


def checks_of(trials: list[Trial]) -> list[Check]:
    plain = [trial for trial in trials if isinstance(trial.loop, Loop)]
    others = [trial for trial in trials if isinstance(trial.loop, VariedLoop)]
    on_others = _checks_on(others)[:3] if others else []
    return _checks_on(plain) + [replace(each, name=f"varied: {each.name}") for each in on_others]


def _checks_on(trials: list[Trial]) -> list[Check]:
    errors = [abs(trial.error(path)) for trial in trials for path in trial.measured_ns]
    median, high = np.percentile(errors, [50, 90]).tolist()

    def near_best(name: str, loss: Callable[[Trial], float], *, should_be: bool) -> Check:
        near = sum(loss(trial) <= NEAR_BEST for trial in trials)
        share = f"{'at least' if should_be else 'under'} {_NEAR_BEST_SHARE:.0%}"
        return Check(
            name,
            f"within {NEAR_BEST:.0%} of the best in {share}",
            f"in {near} of {len(trials)}; at worst {max(map(loss, trials)):+.1%}",
            (near >= _NEAR_BEST_SHARE * len(trials)) == should_be,
        )

    return [
        Check(
            "median error",
            f"at most {_MEDIAN_ERROR:.0%}",
            f"{median:.1%}, over {len(errors)} predictions",
            median <= _MEDIAN_ERROR,
        ),
        Check(
            "90th percentile",
            f"at most {_HIGH_ERROR:.0%}",
            f"{high:.1%}; the worst is {max(errors):.1%}",
            high <= _HIGH_ERROR,
        ),
        near_best("the advised path", lambda each: each.loss(each.advised), should_be=True),
        near_best(
            "the same, with --pdl",
            lambda each: each.loss(each.advised_with_pdl, with_pdl=True),
            should_be=True,
        ),
        near_best("always a graph", lambda each: each.loss(GRAPH), should_be=False),
        near_best("always chevrons", lambda each: each.loss(BASELINE), should_be=False),
    ]
