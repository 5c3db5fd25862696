"""Times `launchbench report` on many result files, made by varying a real one.

It writes them as the ranks of one job, with one slow rank and one damaged file, and prints the time
and the peak memory of the report with its workers, on two cores.
"""

import argparse
import contextlib
import json
import os
import random
import sys
import time
from pathlib import Path

import psutil

from launchbench.read.json_file import read_json
from launchbench.read.json_names import as_stored

SLOW_RANK, DAMAGED_RANK = 7, 11
GPUS_PER_HOST, CORES = 8, 2
CORE_SUITES = "enqueue/", "device/", "throughput/", "round_trip/", "steps/"


def write_ranks(source: Path, ranks: int, folder: Path, *, full: bool) -> None:
    run = read_json(as_stored(source))
    run["benchmarks"] = [r for r in run["benchmarks"] if full or r["name"].startswith(CORE_SUITES)]
    timed = [(row, row["real_time"]) for row in run["benchmarks"] if row.get("round") is not None]
    chance = random.Random(1)
    for rank in range(ranks):
        factor = 1.5 if rank == SLOW_RANK else chance.gauss(1, 0.02)
        for row, measured in timed:
            row["real_time"] = measured * factor
        host = f"node-{rank // GPUS_PER_HOST}"
        run["context"] |= {"rank": str(rank), "ranks": str(ranks), "host_name": host}
        text = json.dumps(run)
        file = folder / f"rank-{rank}" / "results.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text[: len(text) // 2] if rank == DAMAGED_RANK else text)


def peak_bytes(process: psutil.Popen) -> int:
    """Pages that forked workers share count once for each, so this errs upwards."""
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = process, *process.children(recursive=True)
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a real result file, plain or gzipped")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--full", action="store_true", help="keep the studies, as run --full does")
    parser.add_argument("--format", default="html")
    asked = parser.parse_args()
    ranks, folder = asked.files, asked.folder
    write_ranks(asked.source, ranks, folder / "job", full=asked.full)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    command = [sys.executable, "-m", "launchbench", "report", folder / "job", "-o", folder]
    command += "--json", "--format", asked.format
    os.sync()  # Writing the files back must not be billed to the report.
    with (folder / "findings.json").open("w+") as findings:
        start = time.perf_counter()
        peak = peak_bytes(psutil.Popen(command, stdout=findings))
        seconds = time.perf_counter() - start
        findings.seek(0)
        found = json.load(findings)
    if [each["rank"] for each in found["outliers"]] != [str(SLOW_RANK)]:
        sys.exit(f"the report does not name rank {SLOW_RANK} alone")
    mib = sum(file.stat().st_size for file in folder.glob("job/*/*")) >> 20
    print(f"{ranks:,} files, {mib:,} MiB: {seconds:.1f} s, {peak >> 20} MiB of memory")


if __name__ == "__main__":
    main()
