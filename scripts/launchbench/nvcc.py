"""Compiles a user's source file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import typer

from launchbench.errors import LaunchbenchError
from launchbench.show.text import printable

_MOST_BYTES = 64 << 20
_MOST_LINES = 40


def compile_fatbin(source: Path, flags: list[str], folder: Path) -> Path:
    """For this machine's GPUs, unless `flags` name others."""
    if source.stat().st_size > _MOST_BYTES:
        raise LaunchbenchError(f"{source} is larger than the limit of {_MOST_BYTES >> 20} MiB")
    # nvcc hands file names to a shell, so it sees only a copy, and a link to the source's folder.
    copy, beside, image = folder / "kernel.cu", folder / "beside", folder / "kernel.fatbin"
    shutil.copyfile(source, copy)
    beside.symlink_to(source.resolve().parent)
    names_gpus = any(
        flag.lstrip("-").startswith(("arch", "gencode", "gpu-arch", "generate-code"))
        for flag in flags
    )
    native = [] if names_gpus else ["-arch=native"]
    compiled = subprocess.run(
        [find_nvcc(), "-fatbin", *native, "-I", beside, *flags, "-o", image, copy],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if compiled.returncode != 0 or not image.exists():
        said = compiled.stdout.replace(str(copy), str(source))
        for line in said.replace(str(beside), str(source.parent)).splitlines()[:_MOST_LINES]:
            typer.echo(printable(line.expandtabs()), err=True)
        raise LaunchbenchError(f"{source} did not compile")
    return image


def find_nvcc() -> str:
    homes = os.environ.get("CUDA_HOME"), "/usr/local/cuda"
    own, usual = ([str(Path(home, "bin"))] if home else [] for home in homes)
    # A checkout has NVIDIA's wheels only if the nvcc on PATH would not do.
    packages = str(Path(__file__).resolve().parents[2] / "build" / "cuda"), *sys.path
    built_with, *wheels = [
        str(Path(folder, "nvidia", "cu13", "bin")) for folder in packages if folder
    ]
    path = os.pathsep.join([*own, built_with, *os.get_exec_path(), *usual, *wheels])
    if found := shutil.which(os.environ.get("CUDACXX") or "nvcc", path=path):
        return found
    raise LaunchbenchError(
        "a .cu file needs nvcc: set CUDA_HOME, or give a .ptx or a .cubin. With driver 580 or "
        "later, this gets it: pip install 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*'"
    )
