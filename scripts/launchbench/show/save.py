"""Writes figures as PNG and SVG."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from launchbench.errors import LaunchbenchError

_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # A "$" in a name is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "launchbench",  # The same data gives the same file.
}


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG's viewer has its own fonts, and a PNG shows a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def rendered(figures: Iterator[tuple[str, Figure]], kind: str) -> list[tuple[str, bytes]]:
    """Each as the bytes of a "png" or an "svg" file."""
    images = []
    with _styled():
        for name, figure in figures:
            image = io.BytesIO()
            no_date = {"Date": None, "Creator": None} if kind == "svg" else {}
            figure.savefig(image, format=kind, dpi=130, metadata=no_date)
            images.append((name, image.getvalue()))
    return images


def save_figures(figures: Iterator[tuple[str, Figure]], folder: Path, creator: str) -> list[Path]:
    """Takes an iterator, so that each figure is made under the style above."""
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _styled():
            for name, figure in figures:
                written += [folder / f"{name}.png", folder / f"{name}.svg"]
                figure.savefig(written[-2], dpi=130, metadata={"Software": creator})
                figure.savefig(written[-1], metadata={"Creator": creator, "Date": None})
    except OSError as cause:
        where = cause.filename or folder
        raise LaunchbenchError(f"cannot write plots to {where}: {cause.strerror}") from cause
    return written
