"""Writes figures as PNG and SVG."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from pathlib import Path

from matplotlib import style
from matplotlib.figure import Figure

from launchbench.errors import LaunchbenchError

_DPI = 130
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


def _fix_layout(figure: Figure) -> None:
    """With a layout engine, every save would draw the figure twice."""
    if engine := figure.get_layout_engine():
        figure.set_dpi(_DPI)
        engine.execute(figure)
        figure.set_layout_engine(None)


def rendered(figures: Iterator[tuple[str, Figure]], kind: str) -> list[tuple[str, bytes]]:
    """Each as the bytes of a "png" or an "svg" file."""
    images = []
    with _styled():
        for name, figure in figures:
            _fix_layout(figure)
            image = io.BytesIO()
            no_date = {"Date": None, "Creator": None} if kind == "svg" else {}
            figure.savefig(image, format=kind, dpi=_DPI, metadata=no_date)
            images.append((name, image.getvalue()))
    return images


def save_figures(figures: Iterator[tuple[str, Figure]], folder: Path, creator: str) -> list[Path]:
    """Takes an iterator, so that each figure is made under the style above."""
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _styled():
            for name, figure in figures:
                _fix_layout(figure)
                written += [folder / f"{name}.png", folder / f"{name}.svg"]
                figure.savefig(written[-2], dpi=_DPI, metadata={"Software": creator})
                figure.savefig(written[-1], metadata={"Creator": creator, "Date": None})
    except OSError as cause:
        where = cause.filename or folder
        raise LaunchbenchError(f"cannot write plots to {where}: {cause.strerror}") from cause
    return written
