"""Holds what `record.py FOLDER` measured against its targets. Fails if one is missed."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

from launchbench.analyse.findings import analyse
from launchbench.errors import LaunchbenchError
from launchbench.read.names import CaseName
from launchbench.read.results import Results, read_results

MOST_ERROR, MOST_SECONDS = 0.1, 5
FOUND_SHARE, FALSE_SHARE = 0.95, 0.02

Row = tuple[str, str, bool]


def host_rows(repeats: list[dict[str, Any]]) -> Iterator[Row]:
    for name in repeats[0]["bench_ns"]:
        errors = [
            each["bench_ns"][name] / fmean(each[side][name] for side in ("before_ns", "after_ns"))
            - 1
            for each in repeats
        ]
        saved, typical = errors[0], median(errors)
        found = f"{saved:+.1%}; in {len(errors)} runs, {min(errors):+.1%} to {max(errors):+.1%}"
        is_met = max(abs(saved), abs(typical)) <= MOST_ERROR
        yield f"`{name}`: host time against a plain loop", found, is_met


def gpu_rows(results: Results, from_cpp_ns: dict[str, list[float]]) -> Iterator[Row]:
    cases = analyse(results).cases
    for name in results.context["python_calls"]:
        gpu = cases[CaseName("device", "python", name)]
        ratios = {"raw calls in the same rounds": gpu.ratio_to_driver.median}
        if name in from_cpp_ns:
            times = from_cpp_ns[name]
            ratios[f"the median of {len(times)} C++ processes"] = gpu.median_ns / median(times)
        for other, ratio in ratios.items():
            is_met = abs(ratio - 1) <= MOST_ERROR
            yield f"`{name}`: GPU time against {other}", f"{ratio - 1:+.1%}", is_met


def trial_rows(trials: list[dict[str, Any]], delay_ns: int) -> Iterator[Row]:
    found, by_round = (
        sum(each[ratio].get("verdict") == "slower" for each in trials)
        for ratio in ("delayed", "delayed_by_round")
    )
    size = median((each["delayed"]["median"] - 1) * each["plain_ns"] for each in trials)
    wrong = sum(each["twin"]["verdict"] in ("slower", "faster") for each in trials)
    twins = [each["twin"]["interval"] for each in trials]
    holding = sum(low <= 1 <= high for low, high in twins)
    count = len(trials)
    yield (
        f"A delay of {delay_ns} ns is found",
        f"in {found} of {count}, as {size:.0f} ns; by whole rounds alone, in {by_round}",
        found >= FOUND_SHARE * count,
    )
    yield (
        "Identical callables are called different, at the margin of 1%",
        f"in {wrong} of {count}; the interval holds 1 in {holding}",
        wrong <= FALSE_SHARE * count,
    )


def time_rows(checks: dict[str, Any]) -> Iterator[Row]:
    first, *later = (each["seconds"] for each in checks["plain_loops"])
    for what, seconds in (
        ("the first run", first),
        ("that and their compilation", first + checks["compiling_seconds"]),
        ("the slowest later run", max(later, default=first)),
    ):
        yield f"Three callables: {what}", f"{seconds:.1f} s", seconds <= MOST_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    try:
        results = read_results(folder / "results.json.gz")
        checks = json.loads((folder / "checks.json").read_bytes())
    except (LaunchbenchError, OSError, ValueError) as error:
        parser.error(str(error))
    rows = [
        *host_rows(checks["plain_loops"]),
        *gpu_rows(results, checks["from_cpp_ns"]),
        *trial_rows(checks["trials"], checks["delay_ns"]),
        *time_rows(checks),
    ]
    print("| check | found | target |\n| --- | --- | --- |")
    for check, found, is_met in rows:
        print(f"| {check} | {found} | {'met' if is_met else 'missed'} |")
    sys.exit(0 if all(is_met for *_, is_met in rows) else 1)


if __name__ == "__main__":
    main()
