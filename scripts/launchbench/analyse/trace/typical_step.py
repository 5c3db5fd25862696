"""The figures of each step, and of the typical one."""

from collections import Counter
from dataclasses import astuple, dataclass

import numpy as np

from launchbench.analyse.trace.intervals import Intervals
from launchbench.analyse.trace.launches import Launches, Role, plain_name
from launchbench.analyse.trace.predict import predict
from launchbench.analyse.trace.step_calls import StepCalls, calls_of
from launchbench.analyse.trace.steps import Steps
from launchbench.analyse.trace.usage import Ledger, Usage
from launchbench.read.calibration import Calibration
from launchbench.read.traces.model import Ints

MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    number: int
    start_us: float
    time_us: float
    usage: Usage


@dataclass(frozen=True)
class TypicalStep:
    range_name: str | None
    count: int
    gpu: int
    time_us: float
    between_us: float
    """From one step's end to the next one's start. No other figure holds it."""
    graph_us: float
    graph_range_us: tuple[float, float]
    host_work_us: float
    held_us: float
    """Both are part of `graph_us`. These times are medians over steps."""
    assumed_overlap_us: float
    """What `graph_us` saves if the streams are independent."""
    is_a_graph: bool
    waits_at_end: bool
    capture_breakers: dict[str, int]
    median: Step
    listed: list[Step]
    """Every step, or MOST_STEPS that are spread evenly."""


def describe_steps(ledger: Ledger, steps: Steps, calibration: Calibration) -> TypicalStep:
    launches = ledger.launches
    starts, ends = _windows(launches, steps)
    numbers = np.unique(np.linspace(0, len(steps) - 1, MOST_STEPS).round().astype(int)).tolist()
    gpu = int(launches.work["gpu"][steps.sent[0]])
    held = ledger.held(gpu)
    listed, calls, figures = [], [], []
    for number in numbers:
        rows, start, end = steps.work(number), int(starts[number]), int(ends[number])
        window = Intervals.between(start, end)
        listed.append(Step(number, start / 1e3, (end - start) / 1e3, ledger.usage(rows, window)))
        calls.append(calls_of(launches, steps, number))
        held_ns = held.shared_with(window)
        figures.append(
            (*astuple(predict(launches, rows, calls[-1], held_ns, calibration)), held_ns)
        )
    middle = int(np.argsort([step.time_us for step in listed])[(len(listed) - 1) // 2])
    graph_us, low_us, high_us, host_us, overlap_us, held_us = (np.median(figures, 0) / 1e3).tolist()
    return TypicalStep(
        steps.range_name,
        len(steps),
        gpu,
        float(np.median(ends - starts)) / 1e3,
        float(np.median(np.maximum(starts[1:] - ends[:-1], 0))) / 1e3 if len(steps) > 1 else 0,
        graph_us,
        (low_us, high_us),
        host_us,
        held_us,
        overlap_us,
        calls[middle].is_a_graph,
        calls[middle].waits_at_end,
        _capture_breakers(launches, calls[middle]),
        listed[middle],
        listed,
    )


def _windows(launches: Launches, steps: Steps) -> tuple[Ints, Ints]:
    """A step is over when both host and GPU are done with it, and then the next can begin."""
    gpu_done = np.maximum.accumulate(launches.work["end"][steps.sent])
    ends = np.maximum(steps.ended, gpu_done[steps.last - 1])
    earlier_work_done = np.where(steps.first > 0, gpu_done[steps.first - 1], steps.began)
    return np.maximum(steps.began, earlier_work_done), ends


def _capture_breakers(launches: Launches, calls: StepCalls) -> dict[str, int]:
    rows = calls.inside[np.isin(launches.roles[calls.inside], (Role.WAIT, Role.UNCAPTURABLE))]
    names = (plain_name(launches.trace.name(name)) for name in launches.calls["name"][rows])
    return dict(Counter(names).most_common())
