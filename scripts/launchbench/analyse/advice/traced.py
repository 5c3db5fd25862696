"""Carries a traced step over to the cost model."""

import math
from dataclasses import dataclass
from statistics import median

from launchbench.analyse.advice.choose import GRAPH
from launchbench.analyse.advice.model import set_up_ns
from launchbench.analyse.trace.diagnosis import Diagnosis
from launchbench.read.calibration import Calibration
from launchbench.read.costs import Costs


@dataclass(frozen=True)
class Payback:
    set_up_us: float
    steps: int | None
    """None for never."""
    advise_command: str


def own_time_ns(traced_ns: float, calibration: Calibration, costs: Costs) -> float:
    """A profiler's time for a kernel holds about a microsecond that the model counts as a gap."""
    return max(traced_ns + calibration.node_ns - costs.node_gap, 0)


def payback_of(diagnosis: Diagnosis, costs: Costs) -> Payback | None:
    step, speed_up = diagnosis.step, diagnosis.speed_up
    if not step or not speed_up or step.is_a_graph or not (kernels := step.median.usage.kernels):
        return None
    set_up_us = float(set_up_ns(costs, GRAPH, kernels)) / 1e3
    saved_us = step.graph_us * (speed_up - 1)
    # Over steps, as the prediction is: where the host sets the pace, the step of median length
    # can have the longest kernels.
    busy_us = median(each.usage.busy_us for each in step.listed if each.usage.kernels == kernels)
    command = (
        f"launchbench advise --kernels {kernels} "
        f"--duration-us {busy_us / kernels:.3g} --traced --steps {step.count}"
    )
    return Payback(
        set_up_us,
        math.ceil(set_up_us / saved_us) if saved_us > 0 else None,
        command + " --wait" * step.waits_at_end,
    )
