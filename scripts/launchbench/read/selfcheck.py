"""The folder that `launchbench selfcheck` fills."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from launchbench.errors import LaunchbenchError
from launchbench.read.json_names import as_stored, glob_json


class Pair(NamedTuple):
    old: Path
    new: Path
    slowed: Path


@dataclass(frozen=True)
class SelfcheckFolder:
    folder: Path

    @property
    def clocks(self) -> Path:
        return self._file("clocks")

    @property
    def trials(self) -> Path:
        return self._file("trials")

    def device_run(self, number: int) -> Path:
        return self._file(f"device-{number:02}")

    def pair(self, number: int) -> Pair:
        return Pair(*(self._file(f"pair-{number:02}-{side}") for side in Pair._fields))

    def device_runs(self) -> list[Path]:
        return glob_json(self.folder, "device-[0-9][0-9].json")

    def pairs(self) -> list[Pair]:
        """Those that are complete."""
        lasts = glob_json(self.folder, "pair-[0-9][0-9]-slowed.json")
        return [self.pair(int(file.name.split("-")[1])) for file in lasts]

    def require_used(self) -> None:
        if not self.clocks.is_file():
            raise LaunchbenchError(f"{self.folder} holds no self-check: {self.clocks} is missing")

    def require_unused(self) -> None:
        if self.clocks.exists() or self.trials.exists() or self.device_runs() or self.pairs():
            raise LaunchbenchError(
                f"{self.folder} holds an earlier self-check; name another folder"
            )

    def _file(self, stem: str) -> Path:
        return as_stored(self.folder / f"{stem}.json")
