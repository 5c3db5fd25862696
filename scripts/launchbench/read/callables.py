"""The results of `bench`: which rows are a Python callable's, and what its calls do."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from launchbench.read.names import CaseName
from launchbench.read.results import Case
from launchbench.read.rows import NUMBER, SHORTEST_NS

PYTHON, RAW, GRAPH = "python", "driver", "graph"
SUITES = "enqueue", "device", "throughput", "round_trip"
FLOOR_KERNEL = "count"
_MOST_PER_CALL = 1e9
_PART = re.compile(r"part_\d+_ns")


@dataclass(frozen=True)
class Call:
    """Counts are means per call. None is unknown."""

    kernels: float | None = None
    copies: float | None = None
    fills: float | None = None
    graphs: float | None = None
    blocks: str | None = None
    """"waits" or "queue", where the host's time may include the GPU's."""
    graph_kernels: float | None = None
    """Inside the graphs that the call launches itself."""
    burst: float | None = None
    """The calls in a burst, and so in the graph that is timed."""

    @property
    def all_kernels(self) -> float | None:
        in_graphs = self.graph_kernels if self.graphs else 0
        return None if self.kernels is None or in_graphs is None else self.kernels + in_graphs

    @property
    def has_only_kernels(self) -> bool:
        return self.kernels is not None and self.copies == self.fills == self.graphs == 0

    @property
    def launches_nothing(self) -> bool:
        return self.has_only_kernels and self.kernels == 0


def callables_among(names: Iterable[CaseName]) -> list[str]:
    """In the file's order."""
    return list(dict.fromkeys(n.kernel for n in names if n.path == PYTHON and n.suite in SUITES))


def floor_of(suite: str) -> CaseName:
    return CaseName(suite, RAW, FLOOR_KERNEL)


def is_of_callable(name: CaseName, callables: Collection[str]) -> bool:
    """A callable may be named like the floor's kernel, and the floor is still not its own."""
    is_ours = name.suite in SUITES and name.path in (PYTHON, RAW, GRAPH)
    return is_ours and name.kernel in callables and name != floor_of(name.suite)


def parts_of(case: Case) -> dict[tuple[int, str], float]:
    """The time of each part of each round. Only an interleaved case has any."""
    return {
        (number, name): time
        for name in filter(_PART.fullmatch, case.figures)
        for number, time in case.figures[name].items()
        if time >= SHORTEST_NS
    }


def call_of(context: dict[str, Any], name: str) -> Call:
    """What is damaged counts as unknown, since the times hold without it."""
    calls = context.get("python_calls")
    entry = calls.get(name) if isinstance(calls, dict) else None
    if not isinstance(entry, dict):
        return Call()
    kernels, copies, fills, graphs, graph_kernels = (
        _count(entry.get(key)) for key in ("kernels", "copies", "fills", "graphs", "graph_kernels")
    )
    blocks = entry["blocks"] if entry.get("blocks") in ("waits", "queue") else None
    bursts = context.get("kernel_bursts")
    burst = _count(bursts.get(name)) if isinstance(bursts, dict) else None
    return Call(kernels, copies, fills, graphs, blocks, graph_kernels, burst)


def _count(value: Any) -> float | None:
    is_count = type(value) in NUMBER and 0 <= value <= _MOST_PER_CALL
    return value if is_count else None
