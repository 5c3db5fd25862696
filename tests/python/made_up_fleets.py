"""Makes up the runs of many machines, and reports on them."""

import gzip
import json
from pathlib import Path

from support import document, launchbench, rows, saved

CHEVRON, GRAPH = "throughput/chevron/count", "throughput/graph/count"


def save_run(name, chevron_ns=4000, **context):
    """Its graph takes 1,000 ns."""
    wobble = [1 + step / 1000 for step in (0, 1, -1, 2, -2, 3, -3, 4, -4, 0)]
    chevron = rows(CHEVRON, [chevron_ns * each for each in wobble])
    return saved(document(chevron, rows(GRAPH, [1000] * len(wobble)), **context), name)


def save_job(times, folder="job", **context):
    """A rank whose time is None leaves no file."""
    for rank, time in enumerate(times):
        if time is not None:
            place = {"rank": str(rank), "ranks": str(len(times)), "host_name": f"node{rank}"}
            save_run(f"{folder}/rank-{rank}/results.json", time, **place, **context)


def gzipped(file, *, keep=False):
    """As the gzip command does it, with the name and the time in the header."""
    with gzip.open(f"{file}.gz", "wb") as packed:
        packed.write(Path(file).read_bytes())
    if not keep:
        Path(file).unlink()
    return Path(f"{file}.gz")


def reported(*arguments, output="report.csv"):
    """The findings. A CSV is quickest, having no plots."""
    process = launchbench("report", *arguments, "-o", output, "--json")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)
