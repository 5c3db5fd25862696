"""Tells the user's Python functions from those of libraries."""

import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

import numpy as np

from launchbench.analyse.trace.intervals import groups, outermost
from launchbench.read.traces.model import FrameKind, Table, Trace

_FRAME = re.compile(r"(?P<file>.+)\(\d+\): .+")
_SCRIPT = re.compile(r"[^/\\]+\(\d+\): <module>")
_INSTALLED = re.compile(r"(site|dist)-packages[/\\]|[/\\]lib[/\\]python\d|^<")
# PyTorch cuts the installation's folder off a path, which leaves only the package's name to go by.
_LIBRARIES = {
    *("torch", "torchvision", "torchaudio", "torchmetrics", "torch_geometric", "functorch"),
    *("transformers", "diffusers", "accelerate", "peft", "timm", "tokenizers"),
    *("sentence_transformers", "huggingface_hub", "safetensors", "einops", "vllm", "sglang"),
    *("lightning", "pytorch_lightning", "lightning_fabric", "deepspeed", "megatron", "ray"),
    *("triton", "cupy", "numba", "flash_attn", "xformers", "apex", "transformer_engine"),
    *("numpy", "scipy", "pandas", "sklearn", "PIL", "cv2", "tqdm", "wandb", "tensorboard"),
    *("IPython", "ipykernel", "_pytest", "pluggy", "hydra", "typing_extensions"),
}


def own_functions(trace: Trace) -> Table:
    """Of the frames."""
    functions = trace.frames.compress(trace.frames["kind"] == FrameKind.FUNCTION)
    files = {number: _file(trace.name(number)) for number in np.unique(functions["name"]).tolist()}
    if trace.source == "jax":
        own = {files[number] for number in _callers_of_several_operators(trace, functions)}
    else:
        own = {file for file in files.values() if not _is_a_library(file)}
        # A script can have a standard module's name.
        scripts = (trace.name(number) for number in _outermost_names(functions))
        own.update(_file(each) for each in scripts if _SCRIPT.fullmatch(each))
    numbers = [number for number, file in files.items() if file and file in own]
    return functions.compress(np.isin(functions["name"], numbers))


def _file(function: str) -> str:
    return frame["file"] if (frame := _FRAME.fullmatch(function)) else ""


def _is_a_library(file: str) -> bool:
    first = re.split(r"[/\\]", file, maxsplit=1)[0]
    is_listed = first.removesuffix(".py") in _LIBRARIES or first in _standard_files()
    return is_listed or bool(_INSTALLED.search(file))


@cache
def _standard_files() -> set[str]:
    """With their suffixes, since a folder `code` is not the module `code.py`."""
    files = Path(sysconfig.get_path("stdlib")).iterdir()
    return {each.name for each in files if each.stem in sys.stdlib_module_names}


def _outermost_names(functions: Table) -> set[int]:
    by_thread = (outermost(functions[rows]) for _, rows in groups(functions["thread"]))
    return {number for each in by_thread for number in each["name"].tolist()}


def _callers_of_several_operators(trace: Trace, functions: Table) -> set[int]:
    """JAX records no folders. But its own outermost functions each run one operator at most."""
    operators = trace.frames.compress(trace.frames["kind"] == FrameKind.OPERATOR)
    operators_of, found = dict(groups(operators["thread"])), set()
    for thread, rows in groups(functions["thread"]):
        if thread in operators_of:
            outer, starts = (
                outermost(functions[rows]),
                outermost(operators[operators_of[thread]])["start"],
            )
            first, last = np.searchsorted(starts, (outer["start"], outer["end"]))
            found.update(outer["name"][last - first > 1].tolist())
    return found
