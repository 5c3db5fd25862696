"""The recorded runs that come with launchbench."""

from pathlib import Path

from launchbench.errors import LaunchbenchError
from launchbench.read.json_names import glob_json
from launchbench.read.runs import RESULTS_FILE

_PACKAGE = Path(__file__).resolve().parents[1]


def reference_runs() -> dict[str, Path]:
    # In a wheel they are inside the package, and in a checkout at its root.
    folders = _PACKAGE.parents[1] / "results", _PACKAGE / "results"
    pattern = f"*/{RESULTS_FILE}"
    return {run.parent.name: run for each in folders for run in glob_json(each, pattern)}


def reference_run(name: str) -> Path:
    runs = reference_runs()
    if name.lower() not in runs:
        known = ", ".join(sorted(runs)) or "none"
        raise LaunchbenchError(f"there is no reference run {name!r}; launchbench has {known}")
    return runs[name.lower()]
