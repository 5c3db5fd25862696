"""Measures three callables with `launchbench.bench`, and holds it against other timers.

Writes results.json.gz and checks.json. Needs a GPU, PyTorch, Triton, CuPy and the `launchbench`
command. `score.py FOLDER` then checks the targets. Empty Triton's and CuPy's caches first, or their
compilation is not timed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import cupy
import torch
import triton.testing
from rich.progress import track
from workloads import CUPY_SOURCE, ELEMENTS, Workloads

from launchbench import bench

Work = Callable[[], object]
DELAY_NS = 500
BURST = 128
# Each has another placement, which moves its GPU time by up to 7%.
CPP_PROCESSES = 5


def plain_loop_ns(callables: dict[str, Work]) -> dict[str, float]:
    """What a user would write by hand: the median of bursts."""
    times: dict[str, list[float]] = {name: [] for name in callables}
    for _ in range(64):
        for name, work in callables.items():
            start = time.perf_counter_ns()
            for _ in range(BURST):
                work()
            times[name].append((time.perf_counter_ns() - start) / BURST)
            torch.cuda.synchronize()
    return {name: median(each) for name, each in times.items()}


def between_plain_loops(callables: dict[str, Work], **options: Work) -> tuple[Any, dict[str, Any]]:
    """A host's speed drifts, so the loop is timed on both sides of each run."""
    before, start = plain_loop_ns(callables), time.perf_counter()
    result = bench(callables, **options)
    seconds, after = time.perf_counter() - start, plain_loop_ns(callables)
    host = {name: cost.host.median_ns for name, cost in result.items()}
    return result, {"seconds": seconds, "before_ns": before, "bench_ns": host, "after_ns": after}


def followed_by_pause(work: Work, nanoseconds: int) -> Work:
    def call() -> None:
        work()
        end = time.perf_counter_ns() + nanoseconds
        while time.perf_counter_ns() < end:
            pass

    return call


def trial(name: str, work: Work) -> dict[str, Any]:
    """All three read the clock, so that only the pause differs."""
    # At the top, they would take these imports out of the first run's time.
    from launchbench.analyse.summary import paired_ratio  # noqa: PLC0415
    from launchbench.read.results import results_of  # noqa: PLC0415

    pauses = {"plain": 0, "twin": 0, "delayed": DELAY_NS}
    result = bench({label: followed_by_pause(work, ns) for label, ns in pauses.items()})
    ratios = {label: asdict(result.ratio(label, "plain")) for label in ("twin", "delayed")}
    cases = {str(case.name): case for case in results_of(result.document).cases}
    whole = paired_ratio(cases["enqueue/python/delayed"], cases["enqueue/python/plain"])
    ratios["delayed_by_round"] = asdict(whole) if whole else {}
    return {"callable": name, "plain_ns": result["plain"].host.median_ns, **ratios}


def tritons_timers_ns(work: Work) -> dict[str, float]:
    timers = triton.testing.do_bench, triton.testing.do_bench_cudagraph
    return {timer.__name__: 1e6 * timer(work, return_mode="median") for timer in timers}


def on_pytorchs_stream(work: Work) -> Work:
    """Triton's timers switch no other stream, and would capture nothing of CuPy's."""

    def call() -> None:
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            work()

    return call


def from_cpp_ns(file: Path, block: int, *more: str) -> float:
    """The GPU time of that kernel in `launchbench run`, a C++ process of its own."""
    folder = Path(tempfile.mkdtemp(dir=file.parent))
    arguments = [f"--arg={each}" for each in (f"f32[{ELEMENTS}]", f"i32:{ELEMENTS}", *more)]
    options = "--name=add_one", "--grid=1", f"--block={block}", "--filter=^device/driver/"
    command = sys.executable, "-m", "launchbench", "run", "--kernel", file, "-o", folder
    subprocess.run([*command, *options, *arguments], check=True, stdout=subprocess.DEVNULL)
    rows = json.loads((folder / "results.json").read_bytes())["benchmarks"]
    return median(row["real_time"] for row in rows if row["run_type"] == "iteration")


def kernels_from_cpp_ns(workloads: Workloads) -> dict[str, list[float]]:
    """PyTorch's kernel is in no file that can be loaded alone."""
    compiled: Any = workloads.callables["triton_add"]()
    with tempfile.TemporaryDirectory() as scratch:
        cubin, source = Path(scratch, "triton.cubin"), Path(scratch, "cupy.cu")
        cubin.write_bytes(compiled.asm["cubin"])
        source.write_text(CUPY_SOURCE, "utf-8")
        launches = {
            "triton_add": (cubin, 32 * compiled.metadata.num_warps, "null", "null"),
            "cupy_raw": (source, ELEMENTS),
        }
        return {
            name: [from_cpp_ns(*launch) for _ in range(CPP_PROCESSES)]
            for name, launch in launches.items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=10, help="runs between plain loops")
    parser.add_argument("--trials", type=int, default=100, help="runs with a twin and a delay")
    options = parser.parse_args()
    workloads = Workloads()
    callables = workloads.callables

    # Apart, so that the first plain loop runs in a process that `bench` has not touched.
    start = time.perf_counter()
    for work in callables.values():
        work()
    checks: dict[str, Any] = {"compiling_seconds": time.perf_counter() - start}
    result, first = between_plain_loops(
        callables, setup=workloads.clear, check=workloads.was_added_once
    )
    result.save(options.folder / "results.json.gz", overwrite=True)
    print(result)

    later = [between_plain_loops(callables)[1] for _ in range(options.repeats)]
    checks["plain_loops"] = [first, *later]
    timed = callables | {"cupy_raw_on_pytorchs_stream": on_pytorchs_stream(callables["cupy_raw"])}
    checks["triton_timers_ns"] = {name: tritons_timers_ns(work) for name, work in timed.items()}
    checks["from_cpp_ns"] = kernels_from_cpp_ns(workloads)
    turns = list(islice(cycle(callables.items()), options.trials))
    checks["delay_ns"] = DELAY_NS
    # The bar's thread takes the interpreter ten times a second, as in many users' programs.
    checks["trials"] = [trial(name, work) for name, work in track(turns, "Trials")]
    (options.folder / "checks.json").write_text(json.dumps(checks) + "\n", "utf-8")


if __name__ == "__main__":
    main()
