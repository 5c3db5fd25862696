"""What `bench` returns."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from launchbench.analyse.callables.measures import ROWS, Time, row_of
from launchbench.analyse.callables.ratio import callable_ratio
from launchbench.analyse.callables.regression import compare_callables, seeming_slower
from launchbench.analyse.comparison import MOST_PERCENT, Run
from launchbench.analyse.findings import analyse
from launchbench.analyse.summary import PairedRatio
from launchbench.errors import LaunchbenchError
from launchbench.read.results import read_run, results_of
from launchbench.read.runs import find_runs
from launchbench.show.callables.cost import Cost, cost_of
from launchbench.show.callables.notebook import as_notebook_html
from launchbench.show.callables.screen import as_screen
from launchbench.show.comparison_text import as_plain_text
from launchbench.show.result_writer import write_document

__all__ = ["Cost", "Result", "Time"]

Place: TypeAlias = str | os.PathLike[str]
Baseline: TypeAlias = "Place | Result"


class Result(Mapping[str, Cost]):
    """Each callable's `Cost`, by its name. Print it for the table."""

    def __init__(self, document: dict[str, Any]) -> None:
        try:
            self._run = results_of(document)
        except ValueError as cause:
            raise LaunchbenchError(f"the result cannot be read: {cause}") from cause
        self._document = document
        self._findings = analyse(self._run)
        self._subjects = {each.name: each for each in self._findings.callables.subjects}
        if not self._subjects:
            raise LaunchbenchError("the result holds no Python callable")

    def __getitem__(self, name: str) -> Cost:
        if name not in self._subjects:
            raise KeyError(f"there is no callable {name!r}; there is {', '.join(map(repr, self))}")
        return cost_of(self._subjects[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._subjects)

    def __len__(self) -> int:
        return len(self._subjects)

    def __repr__(self) -> str:
        return as_screen(self._findings)

    def _repr_html_(self) -> str:
        return as_notebook_html(self._findings)

    @property
    def document(self) -> dict[str, Any]:
        """What `save` writes: every round of every case, and the machine."""
        return self._document

    def ratio(self, name: str, to: str, measure: str = "host") -> PairedRatio:
        """The time of `name` over that of `to`, in pairs, judged against a margin of 1%."""
        if not isinstance(measure, str) or measure not in ROWS:
            raise LaunchbenchError(f"measure must be one of {', '.join(ROWS)}, not {measure!r}")
        for each in name, to:
            if measure in (missing := self[each].missing):
                raise LaunchbenchError(f"{each!r} has no figure for {measure}: {missing[measure]}")
        cases = {case.name: case for case in self._run.cases}
        ratio = callable_ratio(row_of(cases, name, measure), row_of(cases, to, measure))
        if ratio is None:
            raise LaunchbenchError(f"{name!r} and {to!r} have no round in common")
        return ratio

    def save(self, path: Place, *, overwrite: bool = False) -> None:
        """Writes the file that `plot`, `compare` and `report` read. A name in .gz is gzipped."""
        file = _path(path, "path")
        try:
            if file.exists() and not file.is_file():
                raise LaunchbenchError(f"cannot write {file}: it is not a regular file")
            if file.exists() and file.stat().st_size and not overwrite:
                raise LaunchbenchError(f"{file} exists; pass overwrite=True to replace it")
        except OSError as cause:
            raise LaunchbenchError(f"cannot write {file}: {cause.strerror}") from cause
        write_document(self._document, file)

    def require_no_regression(
        self, baseline: "Baseline | Iterable[Baseline]", *, threshold: float = 10
    ) -> None:
        """Raises AssertionError if a callable is slower by over `threshold` percent, has failed,
        or has lost a figure.

        `baseline` is a saved file, a folder of them, a Result, or a list of those. Its callables
        that this result lacks are ignored.
        """
        __tracebackhide__ = True
        found = compare_callables(self._runs_in(baseline), self._run, _fraction(threshold))
        if found.failing:
            raise AssertionError(as_plain_text(found))
        if doubtful := seeming_slower(found):
            warnings.warn(
                f"these seem slower, but the runs do not prove it: {', '.join(doubtful)}",
                stacklevel=2,
            )

    @staticmethod
    def _runs_in(baseline: object) -> list[tuple[Path, Run]]:
        is_one = isinstance(baseline, str | bytes | Mapping)
        every = list(baseline) if isinstance(baseline, Iterable) and not is_one else [baseline]
        if not every:
            raise LaunchbenchError("baseline is an empty list")
        places = [_path(each, "baseline") for each in every if not isinstance(each, Result)]
        try:
            saved = [(file, read_run(file)) for file in find_runs(places)]
        except OSError as cause:
            raise LaunchbenchError(f"cannot read {cause.filename}: {cause.strerror}") from cause
        return saved + [(Path("baseline"), each._run) for each in every if isinstance(each, Result)]


def _path(place: object, role: str) -> Path:
    name = os.fspath(place) if isinstance(place, os.PathLike) else place
    if not isinstance(name, str) or not name or "\0" in name:
        raise LaunchbenchError(f"{role} must be the name of a file, not {place!r:.80}")
    return Path(name)


def _fraction(percent: object) -> float:
    if isinstance(percent, int | float) and percent is not True and 0 < percent <= MOST_PERCENT:
        return percent / 100
    raise LaunchbenchError(
        f"threshold must be a percentage above 0 and up to {MOST_PERCENT}, not {percent!r:.40}"
    )
