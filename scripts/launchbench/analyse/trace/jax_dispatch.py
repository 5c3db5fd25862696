"""When a JAX program's host was inside JAX, on its way to a launch."""

import numpy as np

from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.own_code import own_functions
from launchbench.read.traces.model import FrameKind, Table, Trace

# JAX's own Python is a stream of short calls.
_LONGEST_SILENCE_NS = 100_000


def jax_dispatch(trace: Trace, jitted: Table) -> Intervals:
    """The `jitted` calls, and library functions that lead to one, as jax.random.split does."""
    functions = trace.frames.compress(trace.frames["kind"] == FrameKind.FUNCTION)
    first, last = np.searchsorted(jitted["start"], (functions["start"], functions["end"]))
    is_own = np.isin(functions["name"], own_functions(trace)["name"])
    wrappers = Intervals.of(functions.compress((last - first == 1) & ~is_own))
    edges = np.unique(np.r_[trace.frames["start"], trace.frames["end"]])
    silences = Intervals(edges[:-1], edges[1:]).longer_than(_LONGEST_SILENCE_NS)
    return Intervals.joining([Intervals.of(jitted), wrappers - silences])
