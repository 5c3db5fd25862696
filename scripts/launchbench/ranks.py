"""Which process of a parallel job this is, as its launcher's variables say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from launchbench.errors import LaunchbenchError


@dataclass(frozen=True)
class Rank:
    number: int
    on_host: int
    size: int
    job: str  # The same for all ranks, and fit for a file name. Empty if the launcher gives none.


# The size, the rank, the rank on its host, and what names the job. mpirun comes first, since inside
# Slurm its ranks inherit the variables of the daemon that srun started.
_LAUNCHERS = (
    (
        "OMPI_COMM_WORLD_SIZE",
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "PMIX_NAMESPACE",
    ),
    ("PMI_SIZE", "PMI_RANK", "MPI_LOCALRANKID"),
    # Not SLURM_NTASKS, which a batch script's one process has too.
    ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_JOB_ID", "SLURM_STEP_ID"),
)


def rank_from(variables: Mapping[str, str]) -> Rank | None:
    """None for a process that is alone, also in a job of one."""
    for names in _LAUNCHERS:
        if all(name in variables for name in names[:3]):
            size, number, on_host = (_count(name, variables[name]) for name in names[:3])
            job = "-".join(variables[name] for name in names[3:] if name in variables)
            return Rank(number, on_host, size, re.sub(r"\W", "-", job)) if size > 1 else None
    return None


def _count(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise LaunchbenchError(f"{name} is {text!r}, and not a whole number")
    return int(text)
