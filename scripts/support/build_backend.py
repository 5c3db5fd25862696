"""scikit-build-core, with NVIDIA's wheels as the compiler where no CUDA Toolkit is installed."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from scikit_build_core import build as backend
from scikit_build_core.build import *  # noqa: F403

import cuda_wheels


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:  # type: ignore[no-redef]
    return backend.get_requires_for_build_wheel(config_settings) + _wheels()


def build_wheel(*arguments: Any, **named: Any) -> str:  # type: ignore[no-redef]
    os.environ["CUDACXX"] = _nvcc() or ""
    return backend.build_wheel(*arguments, **named)


def _wheels() -> list[str]:
    if _is_analysis_only() or cuda_wheels.installed_nvcc():
        return []
    driver = cuda_wheels.installed_driver()
    if cuda_wheels.asked_for():
        try:
            return [cuda_wheels.requirement(driver)]
        except cuda_wheels.NoWheelsError as why:
            sys.exit(f"launchbench: {why}")
    # Unasked, the download and the build are worth their time only where they can measure.
    if driver and (os.environ.get("CXX") or shutil.which("c++")):
        with contextlib.suppress(cuda_wheels.NoWheelsError):
            return [cuda_wheels.requirement(driver)]
    return []


def _nvcc() -> str | None:
    if _is_analysis_only():
        return None
    if not (wheels := _wheels()):
        return cuda_wheels.installed_nvcc()
    for packages in sys.path:
        if (nvcc := cuda_wheels.nvcc_in(Path(packages))).exists():
            cuda_wheels.complete_toolkit(nvcc)
            return str(nvcc)
    # With --no-build-isolation, pip installs nothing for a build.
    if cuda_wheels.asked_for():
        sys.exit(f"launchbench: with no build isolation, first run: pip install '{wheels[0]}'")
    return None


def _is_analysis_only() -> bool:
    value = os.environ.get("LAUNCHBENCH_ANALYSIS_ONLY", "")
    return value.upper() not in ("", "0", "OFF", "NO", "FALSE", "N")
