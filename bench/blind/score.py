"""score.py DIR: judges the steps, verdicts and predictions that `record.py DIR` wrote."""

import json
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXPECTED = Path(__file__).parent / "programs" / "expected.json"
# The verdicts' own limits, for the share of a step that a graph saves.
LAUNCH_BOUND_FROM, GPU_BOUND_TO = 0.25, 0.10
# A few steps may be set aside as warm-up. Another level's count differs by 2x or more.
LEAST_SHARE_OF_STEPS = 0.8


@dataclass(frozen=True)
class Outcome:
    expected: dict[str, str]
    traced: dict[str, int]
    found: dict[str, Any]
    times: dict[str, dict[str, Any]]

    @property
    def graph(self) -> str:
        return "wider_jit" if "wider_jit" in self.times else "graph"

    def step_us(self, way: str) -> float:
        return self.times[way]["step_us"]

    def has_right_step(self) -> bool:
        steps, count = self.traced["steps"], self.found["steps"] or 0
        return LEAST_SHARE_OF_STEPS * steps <= count <= steps + self.traced["warm_up_steps"]

    def right_verdict(self) -> str:
        if self.expected["held_by"] == "input":
            return "mixed"
        saved = 1 - self.step_us(self.graph) / self.step_us("eager")
        if saved >= LAUNCH_BOUND_FROM:
            return "launch_bound"
        return "gpu_bound" if saved <= GPU_BOUND_TO else "mixed"

    def prediction(self) -> tuple[str, float]:
        """The first remedy and its step. With no remedy, the graph is still predicted."""
        for first in self.found["remedies"]:
            return first["kind"], first["predicted_step_us"]
        return self.graph, self.found["predicted_graph_step_us"] or 0

    def error(self) -> float:
        way, predicted_us = self.prediction()
        return predicted_us / self.step_us(way) - 1

    def cells(self) -> list[str]:
        way, predicted_us = self.prediction()
        verdict, right = self.found["verdict"], self.right_verdict()
        return [
            "right" if self.has_right_step() else "**wrong**",
            f"`{verdict}`" + ("" if verdict == right else f", **not `{right}`**"),
            f"`{way}`" if self.found["remedies"] else "none",
            *(f"{us:,.1f}" for us in (self.step_us("eager"), self.step_us(way), predicted_us)),
            f"{self.error():+.1%}",
        ]


def main() -> None:
    outcomes = {
        name: Outcome(expected, **json.loads(file.read_text()))
        for name, expected in json.loads(EXPECTED.read_text()).items()
        if (file := Path(sys.argv[1], f"{name}.json")).exists()
    }
    if not outcomes:
        sys.exit(f"{sys.argv[1]} holds no program's record")
    print("| program | step | verdict | first remedy | eager | measured | predicted | error |")
    for name, outcome in outcomes.items():
        print(f"| {name} | {' | '.join(outcome.cells())} |")
    steps = sum(each.has_right_step() for each in outcomes.values())
    verdicts = sum(each.found["verdict"] == each.right_verdict() for each in outcomes.values())
    errors = [abs(each.error()) for each in outcomes.values()]
    print(f"Times in us. Of {len(outcomes)}: {steps} right steps, {verdicts} right verdicts.")
    print(f"Median error: {statistics.median(errors):.1%}. Worst: {max(errors):.1%}.")


if __name__ == "__main__":
    main()
