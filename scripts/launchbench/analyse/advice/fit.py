"""Fits a machine's costs to its `whole_loop` results."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from launchbench.analyse.advice.loops import STUDY, Measurements, measurements_in
from launchbench.analyse.advice.model import (
    PATHS,
    PDL_PATHS,
    PLAIN_PATHS,
    AnyLoop,
    Loop,
    VariedLoop,
    predict,
)
from launchbench.read.costs import CostModel, Costs
from launchbench.read.results import Results

# Only where the search starts: the order of magnitude on any recent machine.
_START = (
    *(3000, 3000, 3000, 2000, 1000, 4000, 4000),
    *(1500, 2000, 1000, 600, 100, 4000, 300, 100, 300),
    *(8000, 2000, 300, 300),
    *(200, 100),
)
_VARIED_START = (3000, 1000, 300, 4000, 500, 150, 3000, 600, 1000, 200, 1000, 300, 2000, 1500)
# Errors past this share count for less, so that a disturbed case does not bend the rest.
_ORDINARY_ERROR = 0.03
# The host's time in calls only tells host from GPU where the total cannot.
_IN_CALLS_WEIGHT = 0.3
_FEWEST_LOOPS, _FEWEST_VARIED_LOOPS = 24, 16
# Branches, new shapes or both, each with waits and without.
_VARIED_KINDS = 6

_Floats = NDArray[np.float64]
_ByPath = dict[str, tuple[AnyLoop, _Floats]]


def fit(results: Results) -> CostModel:
    """Raises ValueError if the results do not determine the costs."""
    measured = measurements_in(results.cases)
    plain, others = _of_kind(measured, Loop), _of_kind(measured, VariedLoop)
    _require_coverage(plain)
    values = _search(plain, (), _START)
    # Afterwards, so that advice for one chain does not depend on them.
    if _covers_varied(others):
        values += _search(others, values, _VARIED_START)
    else:
        others = {}
    costs = Costs(*values)
    errors = [_log_errors(costs, _by_path(loops))[0] for loops in (plain, others) if loops]
    error = float(np.median(np.abs(np.expm1(np.concatenate(errors)))))
    context = results.context | {"has_pdl": all(_loops_of(plain, path) for path in PDL_PATHS)}
    return CostModel(costs, context, round(error, 4))


def _search(
    measured: Measurements, known: tuple[float, ...], start: tuple[float, ...]
) -> tuple[float, ...]:
    """The costs that follow the known ones."""
    # scipy's optimisers take half a second to import.
    from scipy.optimize import least_squares  # noqa: PLC0415

    by_path = _by_path(measured)

    def search(first: ArrayLike, loss: Literal["linear", "soft_l1"], weight: float) -> _Floats:
        def residuals(values: _Floats) -> _Floats:
            return np.ravel(_log_errors(Costs(*known, *values), by_path) * [[1], [weight]])

        return least_squares(
            residuals,
            np.asarray(first, float),
            bounds=(1, np.inf),
            x_scale=start,
            loss=loss,
            f_scale=_ORDINARY_ERROR,
            ftol=1e-6,
        ).x

    # Plain squares first, which pull a far start in; a robust loss would leave it there.
    best = search(search(start, "linear", 1), "soft_l1", _IN_CALLS_WEIGHT)
    return tuple(np.round(best).tolist())


def _log_errors(costs: Costs, by_path: _ByPath) -> _Floats:
    """A row for the totals, and one for the time in calls."""
    logs = [
        np.log(np.array(predict(costs, path, loops)) / times)
        for path, (loops, times) in by_path.items()
    ]
    return np.asarray(np.nan_to_num(np.concatenate(logs, axis=1)), np.float64)


def _of_kind(measured: Measurements, kind: type[AnyLoop]) -> Measurements:
    return {loop: by_path for loop, by_path in measured.items() if isinstance(loop, kind)}


def _loops_of(measured: Measurements, path: str) -> list[AnyLoop]:
    return [loop for loop, by_path in measured.items() if path in by_path]


def _by_path(measured: Measurements) -> _ByPath:
    found: _ByPath = {}
    for path in PATHS:
        if loops := _loops_of(measured, path):
            times = np.array([measured[loop][path] for loop in loops], float).T
            found[path] = type(loops[0])._make(np.array(loops, float).T), times
    return found


def _covers_varied(measured: Measurements) -> bool:
    def is_covered(loops: list[AnyLoop]) -> bool:
        kinds = {(loop.branches > 1, loop.new_shapes, loop.waits) for loop in loops}
        return len(loops) >= _FEWEST_VARIED_LOOPS and len(kinds) == _VARIED_KINDS

    return all(is_covered(_loops_of(measured, path)) for path in PLAIN_PATHS)


def _require_coverage(measured: Measurements) -> None:
    if not measured:
        raise ValueError(f"it has no {STUDY} results")
    for path in PLAIN_PATHS:
        loops = _loops_of(measured, path)
        if len(loops) < _FEWEST_LOOPS:
            raise ValueError(f"a fit needs {_FEWEST_LOOPS} loops, and {path} has {len(loops)}")
        kinds = zip(*(loop._replace(changing=loop.changing > 0) for loop in loops), strict=True)
        if any(len(set(values)) < 2 for values in kinds):
            raise ValueError(f"its {STUDY} results keep an axis at one value, and a fit needs two")
