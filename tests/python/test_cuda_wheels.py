"""The choice between an installed CUDA Toolkit and NVIDIA's wheels."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import build_backend
import cuda_wheels
from cuda_wheels import Driver, NoWheelsError, fitting_release, installed_nvcc
from launchbench.installation import reinstall_command
from launchbench.nvcc import find_nvcc
from support import ROOT, execute, saved

H100, V100, GLIBC = (9, 0), (7, 0), (2, 36)
WHEELS = "cuda-toolkit[nvcc,cudart,cccl,nvtx,crt,nvvm]=="
DRIVER = """
#include <stdlib.h>
static int give(int* answer, const char* name) { *answer = atoi(getenv(name)); return 0; }
int cuDriverGetVersion(int* version) { give(version, "VERSION"); return *version ? 0 : 34; }
int cuInit(unsigned flags) { return atoi(getenv("MAJOR")) ? 0 : 100; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  return give(value, which == 75 ? "MAJOR" : "MINOR");
}
"""


def nvcc(folder, release="13.0"):
    file = saved(f"#!/bin/sh\necho tools, release {release}, V0\n".encode(), f"{folder}/bin/nvcc")
    file.chmod(0o755)
    return str(file.absolute())


@pytest.fixture
def bare(monkeypatch):
    """A machine on which only path/ and home/ can hold a toolkit."""
    for name in "CUDACXX", "LAUNCHBENCH_ANALYSIS_ONLY", cuda_wheels.VARIABLE:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(Path("path/bin").absolute()))
    monkeypatch.setenv("CUDA_HOME", str(Path("home").absolute()))
    return monkeypatch


@pytest.fixture(scope="module")
def driver_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    command = [os.environ.get("CXX", "c++"), "-shared", "-fPIC", "-xc", "-", "-o", "libcuda.so.1"]
    subprocess.run(command, input=DRIVER, text=True, cwd=folder, check=True)
    return folder


def test_an_installed_toolkit_is_preferred_unless_it_is_broken_or_too_old(bare):
    assert installed_nvcc() is None
    for broken in "#!/bin/sh\nexit 127", "#!/absent":
        Path(nvcc("path")).write_text(broken)
        assert installed_nvcc() is None
    nvcc("path", "11.5")
    assert installed_nvcc() is None
    assert nvcc("home", "12.4") == installed_nvcc()
    assert nvcc("path", "11.8") == installed_nvcc()
    bare.setenv("CUDACXX", "named")
    assert installed_nvcc() == "named"
    bare.setenv(cuda_wheels.VARIABLE, "1")
    assert installed_nvcc() is None


@pytest.mark.parametrize(
    ("driver", "glibc", "release"),
    [
        (None, GLIBC, (13, 0)),
        (Driver((13, 0), H100), (2, 41), (13, 0)),
        (Driver((13, 3), (7, 5)), GLIBC, (13, 0)),
        (Driver((14, 0), None), GLIBC, (13, 0)),
        (Driver((13, 0), H100), (2, 42), (13, 2)),
    ],
)
def test_the_oldest_release_that_compiles_is_chosen(driver, glibc, release):
    assert fitting_release(driver, glibc) == release


@pytest.mark.parametrize(
    ("version", "gpu", "status", "words"),
    [
        (13000, H100, 0, [f"{WHEELS}13."]),
        (13020, (0, 0), 0, [f"{WHEELS}13."]),
        (0, (0, 0), 0, [f"{WHEELS}13."]),
        (12040, H100, 2, ["driver 580", "runs up to CUDA 12.4", "cuda-version=12.4"]),
        (13000, V100, 2, ["capability 7.5; this one has 7.0", "cuda-version=12.9"]),
        (12020, V100, 2, ["this one has 7.0", "cuda-version=12.2"]),
        (11040, (8, 0), 2, ["runs up to CUDA 11.4", "Install CUDA Toolkit 11.8"]),
    ],
)
def test_the_installed_driver_is_asked(driver_folder, bare, version, gpu, status, words):
    machine = {"VERSION": version, "MAJOR": gpu[0], "MINOR": gpu[1]}
    libraries = f"{driver_folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    process = execute(
        [sys.executable, ROOT / "scripts/support/cuda_wheels.py", "requirement"],
        LD_LIBRARY_PATH=libraries,
        **{name: str(value) for name, value in machine.items()},
    )
    said = process.stderr if status else process.stdout
    assert (process.returncode, [each for each in words if each not in said]) == (status, [])
    assert max(map(len, said.splitlines())) <= 100


def test_whoever_asked_for_wheels_that_do_not_fit_is_told_to_stop_asking(bare):
    bare.setenv(cuda_wheels.VARIABLE, "1")
    with pytest.raises(NoWheelsError, match=f"try again without {cuda_wheels.VARIABLE}"):
        cuda_wheels.requirement(Driver((12, 4), H100))


def test_a_named_release_is_taken_whatever_the_driver(bare):
    bare.setenv(cuda_wheels.VARIABLE, "13.1")
    assert cuda_wheels.requirement(Driver((12, 4), H100)) == f"{WHEELS}13.1.*"
    for bad in "12.9", "13", "13.0 --pre", "yes":
        bare.setenv(cuda_wheels.VARIABLE, bad)
        with pytest.raises(NoWheelsError, match="takes 1 or a release of CUDA 13"):
            cuda_wheels.requirement(None)


def test_the_wheels_get_the_links_that_a_toolkit_has():
    saved(b"own runtime", "nvidia/cu13/lib/libcudart.so.13")
    for _ in range(2):
        cuda_wheels.complete_toolkit(cuda_wheels.nvcc_in(Path()))
    assert Path("nvidia/cu13/lib64/libcudart.so").read_text() == "own runtime"


@pytest.mark.parametrize(
    ("variables", "driver", "has_toolkit", "uses"),
    [
        ({}, Driver((13, 0), H100), True, "toolkit"),
        ({}, Driver((13, 0), H100), False, "wheels"),
        ({}, Driver((12, 4), H100), False, ""),
        ({}, None, False, ""),
        ({"CXX": ""}, Driver((13, 0), H100), False, ""),
        ({cuda_wheels.VARIABLE: "1"}, None, True, "wheels"),
        ({"LAUNCHBENCH_ANALYSIS_ONLY": "1"}, Driver((13, 0), H100), True, ""),
        ({"LAUNCHBENCH_ANALYSIS_ONLY": "0"}, None, True, "toolkit"),
    ],
)
def test_pip_builds_with_the_wheels_where_they_can_measure(
    bare, variables, driver, has_toolkit, uses
):
    compilers = {"": "", "toolkit": has_toolkit and nvcc("path"), "wheels": nvcc("nvidia/cu13")}
    Path("nvidia/cu13/lib").mkdir()
    bare.syspath_prepend(Path.cwd())
    for name, value in ({"CXX": "c++", "CUDACXX": ""} | variables).items():
        bare.setenv(name, value)
    bare.setattr(cuda_wheels, "installed_driver", lambda: driver)
    bare.setattr(build_backend.backend, "get_requires_for_build_wheel", lambda _: [])
    bare.setattr(build_backend.backend, "build_wheel", lambda _: os.environ["CUDACXX"])
    assert len(build_backend.get_requires_for_build_wheel()) == (uses == "wheels")
    assert build_backend.build_wheel("dist") == compilers[uses]


def test_a_kernel_file_is_compiled_by_this_environments_wheels(bare):
    bare.setenv("CUDACXX", "own-nvcc")
    own = Path(nvcc("packages/nvidia/cu13")).rename("packages/nvidia/cu13/bin/own-nvcc")
    bare.syspath_prepend(Path("packages").absolute())
    assert find_nvcc() == str(own.absolute())


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (None, "launchbench"),
        ({"url": "file:///my clone; ls"}, "file:///my clone; ls"),
        ({"url": "file:///c", "vcs_info": {"vcs": "git", "commit_id": "1f"}}, "git+file:///c@1f"),
        ({"url": "file:///launchbench-1-py3-none-any.whl"}, "PATH_TO_A_CLONE"),
    ],
)
def test_the_command_that_adds_the_program_names_the_same_source(monkeypatch, origin, source):
    saved(b"Name: launchbench\n", "launchbench-1.dist-info/METADATA")
    if origin:
        saved(origin, "launchbench-1.dist-info/direct_url.json")
    monkeypatch.syspath_prepend(Path.cwd())
    words = shlex.split(reinstall_command())
    assert (words[0], words[1], words[-1]) == ("LAUNCHBENCH_CUDA_WHEELS=1", sys.executable, source)
