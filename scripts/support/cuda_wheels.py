"""Chooses between an installed CUDA Toolkit and NVIDIA's wheels, for the scripts and for pip.

It runs before anything is installed, so it needs only the standard library.
"""

import argparse
import ctypes
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

Version = tuple[int, int]

VARIABLE = "LAUNCHBENCH_CUDA_WHEELS"
OLDEST_TOOLKIT = 11, 8
# The wheels of CUDA 12 hold ptxas, but no nvcc.
OLDEST_WHEELS, OLDEST_DRIVER, OLDEST_GPU = (13, 0), 580, (7, 5)
# This glibc declares rsqrt in a way that earlier releases cannot compile.
NEW_GLIBC, WHEELS_FOR_NEW_GLIBC = (2, 42), (13, 2)
_COMPUTE_CAPABILITY_ATTRIBUTES = 75, 76


class NoWheelsError(Exception):
    """Says why none fit this machine, and what to do."""


class Driver(NamedTuple):
    cuda: Version
    newest_gpu: Version | None


def asked_for() -> str:
    """The release that the user wants, 1 for any that fits, or nothing."""
    value = os.environ.get(VARIABLE, "")
    return "" if value == "0" else value


def installed_nvcc() -> str | None:
    """None if the wheels are asked for, or if no toolkit works and is new enough."""
    if asked_for():
        return None
    if named := os.environ.get("CUDACXX"):
        return named
    folders = *os.get_exec_path(), f"{os.environ.get('CUDA_HOME') or '/usr/local/cuda'}/bin"
    found = (shutil.which("nvcc", path=folder) for folder in folders)
    return next((nvcc for nvcc in found if nvcc and _is_usable(nvcc)), None)


def _is_usable(nvcc: str) -> bool:
    try:
        banner = subprocess.run([nvcc, "--version"], capture_output=True, check=False).stdout
    except OSError:
        return False
    release = re.search(rb"release (\d+)\.(\d+)", banner)
    return release is not None and (int(release[1]), int(release[2])) >= OLDEST_TOOLKIT


def installed_driver() -> Driver | None:
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None

    def ask(call: str, *arguments: int) -> int:
        answer = ctypes.c_int()
        return 0 if getattr(cuda, call)(ctypes.byref(answer), *arguments) else answer.value

    # A toolkit's stub of the driver has no version.
    if not (version := ask("cuDriverGetVersion")):
        return None
    gpus = []
    for ordinal in range(0 if cuda.cuInit(0) else ask("cuDeviceGetCount")):
        gpu = ask("cuDeviceGet", ordinal)
        major, minor = (ask("cuDeviceGetAttribute", a, gpu) for a in _COMPUTE_CAPABILITY_ATTRIBUTES)
        gpus.append((major, minor))
    return Driver((version // 1000, version % 1000 // 10), max(gpus, default=None))


def fitting_release(driver: Driver | None, glibc: Version) -> Version:
    """The oldest that compiles here, since a driver cannot load the PTX of a later release."""
    if driver and driver.newest_gpu and driver.newest_gpu < OLDEST_GPU:
        raise _no_fit(
            f"which needs a GPU of compute capability {_dotted(OLDEST_GPU)}; "
            f"this one has {_dotted(driver.newest_gpu)}",
            min(driver.cuda, (12, 9)),
        )
    if driver and driver.cuda < OLDEST_WHEELS:
        raise _no_fit(
            f"which needs driver {OLDEST_DRIVER} or later; "
            f"this driver runs up to CUDA {_dotted(driver.cuda)}",
            driver.cuda,
        )
    return WHEELS_FOR_NEW_GLIBC if glibc >= NEW_GLIBC else OLDEST_WHEELS


def _no_fit(why: str, toolkit: Version) -> NoWheelsError:
    # conda-forge has nvcc from 12.0 on.
    remedy = (
        f"Install CUDA Toolkit {_dotted(toolkit)}. This does it without root:\n"
        f"  conda create -p ~/cuda -c conda-forge cuda-version={_dotted(toolkit)} "
        "cuda-nvcc-impl cuda-nvtx-dev\n  export CUDA_HOME=~/cuda"
        if toolkit >= (12, 0)
        else f"Install CUDA Toolkit {_dotted(OLDEST_TOOLKIT)}, or a newer driver."
    )
    if asked_for():
        remedy += f"\nThen try again without {VARIABLE}."
    return NoWheelsError(
        f"none of NVIDIA's wheels fits. They have nvcc only from CUDA {_dotted(OLDEST_WHEELS)},\n"
        f"{why}.\n{remedy}"
    )


def requirement(driver: Driver | None) -> str:
    """What pip must install. A release that the user names is taken as it is."""
    if sys.platform != "linux":
        raise NoWheelsError("measuring needs Linux")
    release = asked_for()
    if release in ("", "1"):
        major, minor, *_ = f"{platform.libc_ver()[1] or 0}.0".split(".")
        release = _dotted(fitting_release(driver, (int(major), int(minor))))
    elif not re.fullmatch(rf"{OLDEST_WHEELS[0]}\.[0-9]+", release):
        raise NoWheelsError(f"{VARIABLE} takes 1 or a release of CUDA 13, not {release!r}")
    return f"cuda-toolkit[nvcc,cudart,cccl,nvtx,crt,nvvm]=={release}.*"


def nvcc_in(packages: Path) -> Path:
    return packages / "nvidia" / f"cu{OLDEST_WHEELS[0]}" / "bin" / "nvcc"


def complete_toolkit(nvcc: Path) -> None:
    """Wheels hold no links. Without these two, nvcc and CMake take another toolkit's runtime."""
    toolkit = nvcc.parents[1]
    links = {"lib64": "lib", "lib/libcudart.so": f"libcudart.so.{OLDEST_WHEELS[0]}"}
    for name, target in links.items():
        if not os.path.lexists(toolkit / name):
            (toolkit / name).symlink_to(target)


def _dotted(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("installed", help="print the installed nvcc, if one is to be used")
    commands.add_parser("requirement", help="print the wheels that fit this machine")
    complete = commands.add_parser("complete", help="make a toolkit of them, and print its nvcc")
    complete.add_argument("folder", type=Path, help="where pip has put them")
    arguments = parser.parse_args()
    if arguments.command == "installed":
        print(installed_nvcc() or "")
    elif arguments.command == "requirement":
        try:
            print(requirement(installed_driver()))
        except NoWheelsError as why:
            parser.exit(2, f"launchbench: {why}\n")
    else:
        complete_toolkit(nvcc_in(arguments.folder))
        print(nvcc_in(arguments.folder))


if __name__ == "__main__":
    main()
