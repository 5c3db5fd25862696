"""score.py DIR: holds the predictions against the times that `record DIR` measured."""

import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from launchbench.analyse.trace.diagnosis import examine
from launchbench.read.calibration import read_calibration
from launchbench.read.json_file import read_json
from launchbench.read.json_names import as_stored
from launchbench.read.traces import read_trace


def workloads(folder: Path) -> Iterator[tuple[str, Path, str | None, float, float]]:
    """Each one's name, trace and range, and its eager and graph step in us."""
    for kind in "cuda", "pytorch":
        for name, times in read_json(as_stored(folder / f"{kind}.json"))["workloads"].items():
            trace, marked = next(folder.glob("cuda/report.*")), name
            if kind == "pytorch":
                trace, marked = next((folder / kind).glob(f"{name}.*")), None
            yield name, trace, marked, times["eager_step_us"], times["graph_step_us"]
    text = (folder / "decoder.txt").read_text()
    steps = int(re.findall(r"(\d+) steps", text)[0])
    eager, replayed, *_ = (1e3 * float(ms) / steps for ms in re.findall(r"([\d.]+) ms", text))
    yield "decoder", next(folder.glob("decoder/report.*")), None, eager, replayed


def main() -> None:
    folder = Path(sys.argv[1])
    calibration, errors = read_calibration(folder / "suites"), []
    print("| workload | verdict | traced | eager | graph | predicted | its range | error |")
    for name, trace, marked, eager, graph in workloads(folder):
        found = examine(read_trace(trace), calibration, marked).diagnosis
        if (step := found.step) is None:
            sys.exit(f"no step was found in {trace}")
        errors.append(step.graph_us / graph - 1)
        times = " | ".join(f"{us:,.1f}" for us in (step.time_us, eager, graph, step.graph_us))
        spread = "{:,.0f} to {:,.0f}".format(*step.graph_range_us)
        print(f"| {name} | `{found.verdict}` | {times} | {spread} | {errors[-1]:+.1%} |")
    print(f"Times in us. Median error: {statistics.median(map(abs, errors)):.1%}")


if __name__ == "__main__":
    main()
