"""What every figure carries: its title, the run's notes, the machine and a key."""

import textwrap
from typing import Any, Protocol

from matplotlib.figure import Figure

from launchbench.show.text import describe_machine, shortened

_INCHES = 11


class Described(Protocol):
    @property
    def context(self) -> dict[str, Any]: ...

    @property
    def notes(self) -> list[str]: ...


def new_figure(
    findings: Described, title: str, key: str, panels_height: float, *, inches: float = _INCHES
) -> Figure:
    def wrap(text: str, letters_at_full_width: int) -> list[str]:
        return textwrap.wrap(text, round(letters_at_full_width * inches / _INCHES))

    heading = [line for text in (title, *findings.notes) for line in wrap(shortened(text, 180), 90)]
    footer = wrap(shortened(describe_machine(findings.context), 300), 140)
    footer += wrap(shortened(key, 600), 150)
    height = panels_height + 0.22 * (len(heading) + len(footer))
    figure = Figure(figsize=(inches, height), layout="constrained")
    figure.suptitle("\n".join(heading), fontsize=12, fontweight="bold")
    figure.supxlabel("\n".join(footer), fontsize=8.5, color="#444444")
    return figure
