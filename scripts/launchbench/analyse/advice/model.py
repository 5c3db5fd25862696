"""Predicts a loop's total time from a machine's costs. A loop's fields may be arrays."""

from typing import NamedTuple

import numpy as np

from launchbench.analyse.advice.pipeline import Numbers as Numbers  # noqa: PLC0414
from launchbench.analyse.advice.pipeline import Predicted, Stretch, with_waits, without_waits
from launchbench.analyse.advice.pipeline import Timeline as Timeline  # noqa: PLC0414
from launchbench.read.costs import Costs

# Each asks more of the code than the one before.
PLAIN_PATHS = ("chevron", "kernel_get", "replay", "graph_patched")
PDL_PATHS = ("pdl", "replay_pdl", "graph_patched_pdl")
PATHS = PLAIN_PATHS + PDL_PATHS
CHECKED_KERNELS = 2000
"""The longest step that the model has been checked on."""
CHECKED_BRANCHES = 8
"""The most that `whole_loop` can measure."""
FEWEST_FOR_NEW_SHAPES = 8
"""A shorter step of `whole_loop` has too few shapes."""

# Up to this size, a graph's cost is proportional to its nodes.
_SMALL_GRAPH = 128
# On an H100, programmatic edges reach their full gain between these.
_SHORT_KERNEL_NS = (300, 450)
# klaunch::replay's defaults: see lib/src/engine/graph_cache.cpp.
_DIRECT_STEPS, _SHORTEST_PAYING_STEP = 2, 4
# What an idle GPU gets on each branch: see lib/src/engine/stream_sender.cpp.
_CHAINS = (4, 8, 16)


class Loop(NamedTuple):
    kernels: Numbers
    duration_ns: Numbers
    steps: Numbers
    changing: Numbers
    """How many of a step's kernels get new arguments."""
    waits: Numbers

    @property
    def branches(self) -> Numbers:
        return 1

    @property
    def new_shapes(self) -> Numbers:
        return False


class VariedLoop(NamedTuple):
    """A Loop whose steps fork, or launch ever other functions."""

    kernels: Numbers
    duration_ns: Numbers
    steps: Numbers
    changing: Numbers
    waits: Numbers
    branches: Numbers
    """They share a step's kernels evenly, and are joined at its end."""
    new_shapes: Numbers


AnyLoop = Loop | VariedLoop


def varied(loop: Loop, branches: int, *, new_shapes: bool) -> AnyLoop:
    if new_shapes:
        loop = loop._replace(changing=loop.kernels)
    return VariedLoop(*loop, branches, new_shapes) if branches > 1 or new_shapes else loop


def predict(costs: Costs, path: str, loop: AnyLoop) -> Predicted:
    stretches = _stretches(costs, path, loop)
    waiting, running = with_waits(stretches), without_waits(stretches)
    return Predicted(*(np.where(loop.waits, *both) for both in zip(waiting, running, strict=True)))


def set_up_ns(costs: Costs, path: str, kernels: Numbers, branches: Numbers = 1) -> Numbers:
    """What it takes to make the path's graph, if it has one."""
    if not path.startswith(("graph", "replay")):
        return 0 * kernels
    doublings = np.maximum(np.log2(kernels / _SMALL_GRAPH), 0)
    node = costs.build_node + costs.build_growth * doublings
    edges = (kernels - branches) * costs.build_pdl_edge * (path in PDL_PATHS)
    return costs.build + kernels * node + edges + (branches - 1) * costs.build_branch


def direct_steps(kernels: Numbers) -> Numbers:
    """How many steps a replay launches call by call before it makes its graph."""
    return np.ceil(_DIRECT_STEPS * np.maximum(kernels, _SHORTEST_PAYING_STEP) / kernels)


def _stretches(costs: Costs, path: str, loop: AnyLoop) -> list[Stretch]:
    direct, as_graph = _direct(costs, path, loop), _as_graph(costs, path, loop)
    sides = loop.branches - 1
    streams = Stretch(1, sides * costs.side_stream, 0, 0, 0, 0)
    if not path.startswith(("graph", "replay")):
        return [streams, direct]
    building_ns = set_up_ns(costs, path, loop.kernels, loop.branches)
    if path.startswith("graph"):
        first = as_graph._replace(steps=1, prepare_ns=building_ns)
        return [first, as_graph._replace(steps=loop.steps - 1)]

    record_ns = costs.record_step + loop.kernels * costs.record_kernel
    direct = direct._replace(prepare_ns=record_ns + sides * costs.side_attributes)
    unbuilt = np.minimum(direct_steps(loop.kernels), loop.steps)
    unpatched = VariedLoop._make([*loop[:3], 0, loop.waits, loop.branches, False])
    first = _as_graph(costs, path, unpatched)._replace(
        steps=np.minimum(loop.steps - unbuilt, 1), prepare_ns=record_ns + building_ns
    )
    later = loop.steps - unbuilt - first.steps
    in_pieces = (
        later * loop.new_shapes * loop.waits * (loop.kernels >= (loop.branches + 1) * _CHAINS[0])
    )
    return [
        streams,
        direct._replace(steps=unbuilt),
        first,
        as_graph._replace(steps=later - in_pieces, host_ns=as_graph.host_ns + record_ns),
        *_in_pieces(costs, loop._replace(steps=in_pieces), direct),
    ]


def _depth(loop: AnyLoop) -> Numbers:
    return np.ceil(loop.kernels / loop.branches)


def _events_ns(costs: Costs, loop: AnyLoop) -> Numbers:
    """A record and a wait for each side to fork, then both for each side to join."""
    return (3 * loop.branches - 2) * (loop.branches > 1) * costs.event_call


def _added_gap(costs: Costs, loop: AnyLoop) -> Numbers:
    """For each node, beyond the gap in one chain of the same functions."""
    return loop.new_shapes * costs.swap_gap + np.log2(loop.branches) * costs.node_crowding


def _direct(costs: Costs, path: str, loop: AnyLoop) -> Stretch:
    call, gap, wait = costs.klaunch_call, costs.stream_gap, costs.stream_wait
    crowding = costs.stream_crowding
    if path == "chevron":
        call = costs.chevron_call + loop.new_shapes * costs.chevron_switch
    if path in PDL_PATHS:
        call, gap, wait, crowding = costs.pdl_call, costs.pdl_gap, costs.pdl_wait, 0
    kernel_ns = loop.duration_ns + gap + crowding * np.log2(loop.branches)
    step_ns = _depth(loop) * kernel_ns + (loop.branches > 1) * costs.join_gap * (1 - loop.waits)
    host_ns = call + _events_ns(costs, loop) / loop.kernels
    lead_ns = (loop.kernels - 1) % loop.branches * host_ns
    tail_ns = (loop.duration_ns + gap) * (loop.branches > 1)
    gpu_ns = step_ns / loop.kernels
    return Stretch(loop.steps, 0, loop.kernels, host_ns, gpu_ns, wait, lead_ns, tail_ns)


def _as_graph(costs: Costs, path: str, loop: AnyLoop) -> Stretch:
    sides = loop.branches - 1
    gap = costs.node_gap
    if path in PDL_PATHS:
        shortness = np.interp(loop.duration_ns, _SHORT_KERNEL_NS, (1, 0))
        gap = costs.pdl_node_gap + shortness * costs.pdl_short_node
    node = loop.duration_ns + gap + _added_gap(costs, loop)
    nodes_ns = (_depth(loop) - 1) * node
    is_patched = np.minimum(loop.changing, 1)
    patches_ns = loop.changing * (costs.patch_call + loop.new_shapes * costs.swap_call)
    host = (
        costs.graph_call + patches_ns + is_patched * costs.patched_call + sides * costs.branch_call
    )
    gpu = (
        costs.graph_gap + loop.duration_ns + nodes_ns + sides * costs.branch_gap * (1 - loop.waits)
    )
    return Stretch(loop.steps, 0, 1, host, gpu, costs.graph_wait + is_patched * costs.patched_wait)


def _in_pieces(costs: Costs, loop: AnyLoop, direct: Stretch) -> list[Stretch]:
    """A replay's new shapes after a wait: short chains with plain edges, once they are built."""
    depth = _depth(loop)
    chains = np.interp(depth, np.cumsum(_CHAINS), (1, 2, 3)) + np.maximum(
        depth / _CHAINS[-1] - 2, 0
    )
    node = loop.duration_ns + costs.node_gap + _added_gap(costs, loop)
    patch = costs.patch_call + costs.swap_call
    branch_host_ns = depth * patch + chains * costs.chain_call
    host_ns = (loop.branches * branch_host_ns + _events_ns(costs, loop)) / loop.kernels
    gpu_ns = (depth * node + chains * costs.chain_gap) / loop.kernels
    lead_ns = loop.branches * (_CHAINS[0] * patch + costs.chain_call)
    tail_ns = np.minimum(depth, _CHAINS[1]) * node
    chained = Stretch(
        0, direct.prepare_ns, loop.kernels, host_ns, gpu_ns, costs.graph_wait, lead_ns, tail_ns
    )
    unbuilt = np.minimum(loop.steps, _DIRECT_STEPS)
    nodes = np.minimum(depth, sum(_CHAINS))
    building_ns = loop.branches * (np.minimum(chains, 3) * costs.build + nodes * costs.build_node)
    first = np.clip(loop.steps - unbuilt, 0, 1)
    return [
        direct._replace(steps=unbuilt),
        chained._replace(steps=first, host_ns=host_ns + building_ns / loop.kernels),
        chained._replace(steps=loop.steps - unbuilt - first),
    ]
