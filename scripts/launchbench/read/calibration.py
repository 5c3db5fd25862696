"""What turns a traced kernel's time into a graph node's. `launchbench profile` measures it."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from launchbench.errors import LaunchbenchError
from launchbench.read.json_file import read_json
from launchbench.read.json_names import as_stored

FILE_NAME = "calibration.json"
REFERENCE = Path(__file__).with_name(FILE_NAME)
_FORMAT_KEY, _FORMAT = "launchbench_calibration", 1
_LARGEST = 1e9


@dataclass(frozen=True)
class Calibration:
    gpu_name: str
    multiprocessors: float
    node_ns: float
    """A kernel's time in an untraced graph, less its traced time: the median over our kernels."""
    node_low_ns: float
    node_high_ns: float
    shortest_node_ns: float
    launch_ns: float
    """What the GPU spends between two graphs that are both queued."""
    wait_ns: float
    """What it adds to launch a graph into an idle stream and wait for it."""


def read_calibration(place: Path | None) -> Calibration:
    file = REFERENCE if place is None else as_stored(place / FILE_NAME) if place.is_dir() else place
    content = read_json(file)
    if not isinstance(content, dict) or content.get(_FORMAT_KEY) != _FORMAT:
        raise LaunchbenchError(f"{file} is not a calibration of format {_FORMAT}")
    figures = {field.name: content.get(field.name) for field in fields(Calibration)[1:]}
    for name, value in figures.items():
        lowest = -_LARGEST if name.startswith("node_") else 0
        if not isinstance(value, int | float) or not lowest <= value <= _LARGEST:
            raise LaunchbenchError(f"{file} has no usable {name}")
    if not content["node_low_ns"] <= content["node_ns"] <= content["node_high_ns"]:
        raise LaunchbenchError(f"{file} has no usable node_ns: it lies outside its low and high")
    return Calibration(str(content.get("gpu_name")), *(content[name] for name in figures))


def write_calibration(calibration: Calibration, folder: Path) -> Path:
    file = folder / FILE_NAME
    file.write_text(json.dumps({_FORMAT_KEY: _FORMAT} | asdict(calibration), indent=2) + "\n")
    return file
