"""The folder that `launchbench selfcheck` fills."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from launchbench.errors import LaunchbenchError


class Pair(NamedTuple):
    old: Path
    new: Path
    slowed: Path


@dataclass(frozen=True)
class SelfcheckFolder:
    folder: Path

    @property
    def clocks(self) -> Path:
        return self.folder / "clocks.json"

    @property
    def trials(self) -> Path:
        return self.folder / "trials.json"

    def device_run(self, number: int) -> Path:
        return self.folder / f"device-{number:02}.json"

    def pair(self, number: int) -> Pair:
        return Pair(*(self.folder / f"pair-{number:02}-{side}.json" for side in Pair._fields))

    def device_runs(self) -> list[Path]:
        return sorted(self.folder.glob("device-[0-9][0-9].json"))

    def pairs(self) -> list[Pair]:
        """Those that are complete."""
        lasts = sorted(self.folder.glob("pair-[0-9][0-9]-slowed.json"))
        return [self.pair(int(file.name.split("-")[1])) for file in lasts]

    def require_used(self) -> None:
        if not self.clocks.is_file():
            raise LaunchbenchError(f"{self.folder} holds no self-check: {self.clocks} is missing")

    def require_unused(self) -> None:
        if self.clocks.exists() or self.trials.exists() or self.device_runs() or self.pairs():
            raise LaunchbenchError(
                f"{self.folder} holds an earlier self-check; name another folder"
            )
