"""The time that steps take when host and GPU are two stages of a pipeline."""

from typing import Any, NamedTuple

import numpy as np

Numbers = Any
"""A number, or a NumPy array of them."""


class Timeline:
    """The time at which each stage is next free."""

    def __init__(self) -> None:
        self.host: Numbers = 0.0
        self.gpu: Numbers = 0.0
        self.in_calls: Numbers = 0.0

    def work(self, host_ns: Numbers) -> None:
        self.host = self.host + host_ns
        self.in_calls = self.in_calls + host_ns

    def send(
        self,
        count: Numbers,
        host_ns: Numbers,
        gpu_ns: Numbers,
        lead_ns: Numbers = 0,
        tail_ns: Numbers = 0,
    ) -> None:
        first_start = np.maximum(self.gpu, self.host + host_ns + lead_ns)
        self.work(count * host_ns)
        done = np.maximum(first_start + count * gpu_ns, self.host + np.maximum(gpu_ns, tail_ns))
        self.gpu = np.where(count > 0, done, self.gpu)

    def wait(self, wait_ns: Numbers) -> None:
        self.host = self.gpu = np.maximum(self.host, self.gpu + wait_ns)


class Stretch(NamedTuple):
    """Steps of one kind. Each is `sends` equal calls, after the host has prepared it."""

    steps: Numbers
    prepare_ns: Numbers
    sends: Numbers
    host_ns: Numbers
    gpu_ns: Numbers
    wait_ns: Numbers
    lead_ns: Numbers = 0
    """From the first call until the branch that ends last has work."""
    tail_ns: Numbers = 0
    """The GPU's work after the last call, if that is more than the call's share."""


class Predicted(NamedTuple):
    total_ns: Numbers
    in_calls_ns: Numbers


def with_waits(stretches: list[Stretch]) -> Predicted:
    total, in_calls = 0, 0
    for each in stretches:
        step = Timeline()
        step.work(each.prepare_ns)
        step.send(each.sends, each.host_ns, each.gpu_ns, each.lead_ns, each.tail_ns)
        step.wait(each.wait_ns)
        total, in_calls = total + each.steps * step.host, in_calls + each.steps * step.in_calls
    return Predicted(total, in_calls)


def without_waits(stretches: list[Stretch]) -> Predicted:
    line = Timeline()
    wait_ns: Numbers = 0
    for each in stretches:
        # Only the first step's preparation holds up an idle GPU. The rest is spread over the calls.
        later_share = np.maximum(each.steps - 1, 0) / np.maximum(each.steps * each.sends, 1)
        host_ns = each.host_ns + each.prepare_ns * later_share
        line.work(each.prepare_ns * np.minimum(each.steps, 1))
        line.send(each.steps * each.sends, host_ns, each.gpu_ns, each.lead_ns, each.tail_ns)
        wait_ns = np.where(each.steps > 0, each.wait_ns, wait_ns)
    line.wait(wait_ns)
    return Predicted(line.host, line.in_calls)
