"""Fits a machine's costs to its `whole_loop` results."""

from dataclasses import astuple
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from launchbench.analyse.advice.loops import STUDY, Measurements, measurements_in
from launchbench.analyse.advice.model import PATHS, PDL_PATHS, PLAIN_PATHS, Loop, predict
from launchbench.read.costs import CostModel, Costs
from launchbench.read.results import Results

# Only where the search starts: the order of magnitude on any recent machine.
_START = Costs(
    *(3000, 3000, 3000, 2000, 1000, 4000, 4000),
    *(1500, 2000, 1000, 600, 100, 4000, 300, 100, 300),
    *(8000, 2000, 300, 300),
    *(200, 100),
)
# Errors past this share count for less, so that a disturbed case does not bend the rest.
_ORDINARY_ERROR = 0.03
# The host's time in calls only tells host from GPU where the total cannot.
_IN_CALLS_WEIGHT = 0.3
_FEWEST_LOOPS = 24


def fit(results: Results) -> CostModel:
    """Raises ValueError if the results do not determine the costs."""
    # scipy's optimisers take half a second to import.
    from scipy.optimize import least_squares  # noqa: PLC0415

    measured = measurements_in(results.cases)
    _require_coverage(measured)
    by_path = {path: _as_arrays(measured, path) for path in PATHS if _loops_of(measured, path)}

    def errors(values: NDArray[np.float64], in_calls_weight: float) -> NDArray[np.float64]:
        costs, weights = Costs(*values), np.array([[1], [in_calls_weight]])
        logs = [
            weights * np.log(np.array(predict(costs, path, loops)) / times)
            for path, (loops, times) in by_path.items()
        ]
        return np.asarray(np.nan_to_num(np.concatenate(logs, axis=1)), np.float64)

    def search(
        start: ArrayLike, loss: Literal["linear", "soft_l1"], weight: float
    ) -> NDArray[np.float64]:
        def residuals(values: NDArray[np.float64]) -> NDArray[np.float64]:
            return errors(values, weight).ravel()

        return least_squares(
            residuals,
            np.asarray(start, float),
            bounds=(1, np.inf),
            x_scale=astuple(_START),
            loss=loss,
            f_scale=_ORDINARY_ERROR,
            ftol=1e-6,
        ).x

    # Plain squares first, which pull a far start in; a robust loss would leave it there.
    best = np.round(search(search(astuple(_START), "linear", 1), "soft_l1", _IN_CALLS_WEIGHT))
    error = float(np.median(np.abs(np.expm1(errors(best, 0)[0]))))
    context = results.context | {"has_pdl": all(path in by_path for path in PDL_PATHS)}
    return CostModel(Costs(*best.tolist()), context, round(error, 4))


def _loops_of(measured: Measurements, path: str) -> list[Loop]:
    return [loop for loop, by_path in measured.items() if path in by_path]


def _as_arrays(measured: Measurements, path: str) -> tuple[Loop, NDArray[np.float64]]:
    loops = _loops_of(measured, path)
    times = np.array([measured[loop][path] for loop in loops], float).T
    return Loop(*np.array(loops, float).T), times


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
