"""Finds the results that advice rests on."""

from pathlib import Path
from typing import NamedTuple

from launchbench.analyse.advice.fit import fit
from launchbench.analyse.advice.loops import STUDY
from launchbench.analyse.advice.model import AnyLoop, VariedLoop
from launchbench.errors import LaunchbenchError
from launchbench.read import costs
from launchbench.read.json_file import read_json
from launchbench.read.json_names import as_stored, glob_json
from launchbench.read.results import read_results
from launchbench.read.runs import RESULTS_FILE, results_in

RUNS = Path("runs")
HOW_TO_MEASURE = f"`launchbench run -f {STUDY}` measures this machine's costs in about 30 s."
_NEWEST_RUNS = 50


class Source(NamedTuple):
    model: costs.CostModel
    file: Path

    @property
    def is_reference(self) -> bool:
        return self.file == costs.REFERENCE

    def require_costs_of(self, loop: AnyLoop) -> None:
        if isinstance(loop, VariedLoop) and not self.model.costs.has_varied:
            raise LaunchbenchError(
                f"{self.file} has no costs of branches and new shapes. {HOW_TO_MEASURE}"
            )


def read_source(place: Path) -> Source:
    """A run, its folder, or a saved cost model."""
    file = results_in(place) if place.is_dir() else as_stored(place)
    content = read_json(file)
    if isinstance(content, dict) and costs.FORMAT_KEY in content:
        return Source(costs.model_in(content, file), file)
    try:
        return Source(fit(read_results(file)), file)
    except ValueError as cause:
        raise LaunchbenchError(f"{file}: {cause}. {HOW_TO_MEASURE}") from cause


def newest_source() -> tuple[Source | None, list[str]]:
    """The newest run in runs/ that can be fitted, and why newer ones with the study could not."""
    files = [file for file in glob_json(RUNS, f"*/{RESULTS_FILE}") if file.is_file()]
    passed_over: list[str] = []
    for file in sorted(files, key=lambda each: each.stat().st_mtime, reverse=True)[:_NEWEST_RUNS]:
        try:
            run = read_results(file)
            if any(case.name.suite == STUDY for case in run.cases):
                return Source(fit(run), file), passed_over
        except LaunchbenchError as cause:
            passed_over.append(f"Passed over {cause}.")
        except ValueError as cause:
            passed_over.append(f"Passed over {file}: {cause}.")
    return None, passed_over
