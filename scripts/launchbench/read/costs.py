"""A machine's fitted costs, as a file."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from launchbench.errors import LaunchbenchError

FILE_NAME = "costs.json"
REFERENCE = Path(__file__).with_name(FILE_NAME)
FORMAT_KEY, _FORMAT = "launchbench_costs", 1
_LARGEST_NS = 1e12


@dataclass(frozen=True)
class Costs:
    """All in nanoseconds. A gap is what the GPU spends on a kernel beyond the kernel's own code."""

    chevron_call: float
    klaunch_call: float
    pdl_call: float
    stream_gap: float
    pdl_gap: float
    stream_wait: float
    """From the GPU's last work until the host knows, with the way to the GPU."""
    pdl_wait: float

    graph_call: float
    graph_gap: float
    node_gap: float
    pdl_node_gap: float
    pdl_short_node: float
    """What a programmatic edge takes more after a kernel too short to hide the set-up."""
    graph_wait: float
    patch_call: float
    """For each node that changes."""
    patched_call: float
    patched_wait: float
    """Both for each launch of a graph in which any node has changed."""

    build: float
    build_node: float
    build_pdl_edge: float
    build_growth: float
    """What a node adds with each doubling of a large graph, which outgrows the host's caches."""

    record_step: float
    record_kernel: float

    # Of branches and new shapes. All 0 if the run measured none.
    side_stream: float = 0
    """Making a branch's stream and event."""
    side_attributes: float = 0
    """A replay hands its stream's attributes to each side, in a step with no graph."""
    event_call: float = 0
    join_gap: float = 0
    """From one step's branches to the next one's, on streams."""
    stream_crowding: float = 0
    node_crowding: float = 0
    """Both are what a kernel's gap gains with each doubling of the branches."""
    build_branch: float = 0
    branch_call: float = 0
    branch_gap: float = 0
    """Those three for each branch of a graph but the first."""
    chevron_switch: float = 0
    swap_call: float = 0
    swap_gap: float = 0
    """Those three for each kernel of a new shape, beyond one with new arguments."""
    chain_call: float = 0
    chain_gap: float = 0
    """Both for each piece of a step that is sent in pieces."""

    @property
    def has_varied(self) -> bool:
        return self.swap_call > 0


@dataclass(frozen=True)
class CostModel:
    costs: Costs
    context: dict[str, Any]
    """Of the run that it was fitted to."""
    median_error: float
    """Over that run's cases."""


def model_in(content: dict[str, Any], file: Path) -> CostModel:
    if content.get(FORMAT_KEY) != _FORMAT:
        raise LaunchbenchError(f"{file} is not a cost model of format {_FORMAT}; upgrade")
    stored, context = content.get("costs"), content.get("context")
    if not isinstance(stored, dict) or not isinstance(context, dict):
        raise LaunchbenchError(f"{file} is a cost model with no 'costs' or no 'context'")
    figures = {field.name: stored.get(field.name, field.default) for field in fields(Costs)}
    checked = {}
    for name, value in (figures | {"median_error": content.get("median_error")}).items():
        least = 1 if name in ("chevron_call", "klaunch_call", "pdl_call", "graph_call") else 0
        if not isinstance(value, int | float) or not least <= value <= _LARGEST_NS:
            raise LaunchbenchError(f"{file} has no usable {name}")
        checked[name] = float(value)
    error = checked.pop("median_error")
    return CostModel(Costs(**checked), context, error)


def write_model(model: CostModel, folder: Path) -> Path:
    file = folder / FILE_NAME
    file.write_text(json.dumps({FORMAT_KEY: _FORMAT} | asdict(model), indent=2) + "\n")
    return file
