"""What a step's operators tell of the remedies. Only a framework's own profiler records them."""

from dataclasses import dataclass

import numpy as np

from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.sender import Steps
from launchbench.analyse.trace.sequence import OPTIMIZER_STEP
from launchbench.analyse.trace.typical_step import TypicalStep
from launchbench.analyse.trace.usage import Ledger
from launchbench.read.traces.model import FrameKind
from launchbench.read.traces.roles import is_named


@dataclass(frozen=True)
class Operators:
    names: frozenset[str]
    """Of all in the trace. The other figures are for one step."""
    count: float
    """Of the outermost ones."""
    idle_us: float
    """How long the GPU is idle inside them."""
    longest_us: float
    longest_idle_us: float
    """The longest that one of them takes, and that the GPU is idle inside one."""
    optimizer_reads: int
    """The values that the optimizer takes from tensors, such as each parameter's step count."""


def operators_of(ledger: Ledger, steps: Steps, step: TypicalStep) -> Operators:
    trace, outer = ledger.launches.trace, ledger.launches.operators
    every = trace.frames.compress(trace.frames["kind"] == FrameKind.OPERATOR)
    busy = ledger.busy(step.gpu)
    held_ns = outer["end"] - outer["start"]
    idle_ns = held_ns - (busy.total_before(outer["end"]) - busy.total_before(outer["start"]))
    firsts, lasts = np.searchsorted(outer["start"], (steps.began, steps.ended))
    in_steps = [slice(firsts[each.number], lasts[each.number]) for each in step.listed]

    optimizers = trace.ranges.compress(is_named(trace, trace.ranges, f"^{OPTIMIZER_STEP}"))
    reads = Intervals.of(every.compress(is_named(trace, every, "^aten::item$")))
    read_at = (reads & Intervals.of(optimizers)).starts
    read_first, read_last = np.searchsorted(read_at, (steps.began, steps.ended))
    return Operators(
        frozenset(map(trace.name, np.unique(every["name"]).tolist())),
        float(np.median(lasts - firsts)),
        float(np.median([idle_ns[each].sum() for each in in_steps])) / 1e3,
        float(np.median([held_ns[each].max(initial=0) for each in in_steps])) / 1e3,
        float(np.median([idle_ns[each].max(initial=0) for each in in_steps])) / 1e3,
        int(np.median(read_last - read_first)),
    )
