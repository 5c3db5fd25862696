"""score.py DIR: judges the steps, verdicts and predictions that `record.py DIR` wrote."""

import json
import math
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
        drift = abs(self.times[way]["checksum"] / self.times["eager"]["checksum"] - 1)
        verdict, right = self.found["verdict"], self.right_verdict()
        return [
            "right" if self.has_right_step() else "**wrong**",
            f"`{verdict}`" + ("" if verdict == right else f", **not `{right}`**"),
            f"`{way}`" if self.found["remedies"] else "none",
            *(f"{us:,.1f}" for us in (self.step_us("eager"), self.step_us(way), predicted_us)),
            f"{self.error():+.1%}",
            f"differs by {drift:.0e}" if drift else "same",
        ]


def main() -> None:
    records = {
        name: (expected, json.loads(file.read_text()))
        for name, expected in json.loads(EXPECTED.read_text()).items()
        if (file := Path(sys.argv[1], f"{name}.json")).exists()
    }
    if not records:
        sys.exit(f"{sys.argv[1]} holds no program's record")
    print("| program | step | verdict | remedy | eager | measured | predicted | error | output |")
    print("| --- | --- | --- | --- | ---: | ---: | ---: | ---: | --- |")
    steps, verdicts, errors = 0, 0, []
    for name, (expected, record) in records.items():
        if record is None:
            print(f"| {name} | **failed** |")
            errors.append(math.inf)
            continue
        outcome = Outcome(expected, **record)
        print(f"| {name} | {' | '.join(outcome.cells())} |")
        steps += outcome.has_right_step()
        verdicts += outcome.found["verdict"] == outcome.right_verdict()
        errors.append(abs(outcome.error()))
    print(f"\nOf {len(records)}, {steps} get the right step and {verdicts} the right verdict.")
    print(f"The median error is {statistics.median(errors):.1%}, and the worst {max(errors):.1%}.")


if __name__ == "__main__":
    main()
