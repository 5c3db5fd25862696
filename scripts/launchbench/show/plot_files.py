"""Tells launchbench's plots from other files, so that none outlives the run that it shows."""

from pathlib import Path

CREATOR = "launchbench plot"
_HEADER_BYTES = 2048


def has_plots(folder: Path) -> bool:
    return bool(plots_in(folder))


def remove_plots(folder: Path) -> None:
    for plot in plots_in(folder):
        plot.unlink()


def plots_in(folder: Path) -> list[Path]:
    return [file for kind in ("*.png", "*.svg") for file in folder.glob(kind) if _is_ours(file)]


def _is_ours(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as image:
        return CREATOR.encode() in image.read(_HEADER_BYTES)
