"""What would break a step's capture, or make its graph wrong."""

from collections import Counter
from collections.abc import Iterator

from launchbench.analyse.trace.causes import Cause
from launchbench.analyse.trace.framework import Framework
from launchbench.analyse.trace.sequence import OPTIMIZER_STEP
from launchbench.analyse.trace.typical_step import TypicalStep

_MOST_NAMED = 3
_OPTIMIZERS = "Adadelta", "Adam", "Adamax", "AdamW", "ASGD", "NAdam", "RAdam", "RMSprop", "Rprop"
CAPTURABLE = {f"{OPTIMIZER_STEP}{name}.step" for name in _OPTIMIZERS}


def obstacles_to_a_graph(
    step: TypicalStep, causes: list[Cause], framework: Framework, capturable_us: float
) -> list[str]:
    """`capturable_us` is what an optimizer adds to the step once it can be captured."""
    obstacles = []
    waits: Counter[str] = Counter()
    for cause in causes:
        if cause.kind == "wait" and (
            place := " in ".join(filter(None, (cause.op, cause.function)))
        ):
            waits[place] += cause.count
    if breakers := waits or Counter(step.capture_breakers):
        named = ", ".join(f"{count} x {name}" for name, count in breakers.most_common(_MOST_NAMED))
        more = ", and more" if len(breakers) > _MOST_NAMED else ""
        obstacles.append(f"These would break the capture, so keep them outside: {named}{more}.")
    if step.shapes_vary and framework != "cuda":
        obstacles.append(
            "Kernels or grids change from step to step. A graph needs fixed shapes: pad inputs, "
            "and allocate caches at their full size."
        )
    if step.graph_launches:
        obstacles.append(
            "The step replays graphs of its own, which can fail inside a capture. Capture their "
            "work in their place."
        )
    if step.other_gpus_us:
        obstacles.append("These lines capture one GPU's work. Give each GPU a graph of its own.")
    obstacles += _of_optimizers(causes, capturable_us)
    if framework == "cuda":
        obstacles.append("The step must launch into a stream of its own, and not stream 0.")
    elif framework == "pytorch":
        obstacles += [
            "Give each tensor of a batch its own `static`. Run a short last batch eagerly.",
            "Python values are frozen. Keep a changing learning rate or timestep in a GPU tensor.",
        ]
    else:
        obstacles += [
            "The step must update its arrays in place. Python values are frozen.",
            "CuPy can refuse to capture its calls to cuBLAS, cuSOLVER, cuSPARSE and cuRAND.",
        ]
    return obstacles


def _of_optimizers(causes: list[Cause], added_us: float) -> Iterator[str]:
    parts = {cause.part for cause in causes if (cause.part or "").startswith(OPTIMIZER_STEP)}
    if parts & CAPTURABLE:
        cost = f" Its extra kernels take about {added_us:,.0f} us, which are counted here."
        yield f"Make the optimizer with capturable=True.{cost if added_us else ''}"
    if parts - CAPTURABLE - {f"{OPTIMIZER_STEP}SGD.step"}:
        yield "Step the optimizer outside the graph, unless its manual says that it is capturable."
