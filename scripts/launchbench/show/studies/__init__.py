"""Each study's own figures."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from launchbench.analyse.findings import Findings
from launchbench.show.studies import (
    anatomy,
    cold,
    contention,
    duration,
    graph_life,
    sizes,
    tail,
    whole_loop,
)

STUDY_FIGURES: dict[str, Callable[[Findings], Iterator[Figure]]] = {
    "anatomy": anatomy.figures,
    "duration": duration.figures,
    "arguments": sizes.argument_figures,
    "geometry": sizes.geometry_figures,
    "graph_life": graph_life.figures,
    "cold": cold.figures,
    "contention": contention.figures,
    "tail": tail.figures,
    "whole_loop": whole_loop.figures,
}
