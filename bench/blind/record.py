"""record.py DIR [NAME...]: times and traces each program, then times it with its first remedy.

It calibrates first. Needs a build, a GPU, nvcc, nsys and the programs' frameworks.
`score.py DIR` judges what it writes.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).resolve().parent / "programs"
LAUNCHBENCH = [sys.executable, "-m", "launchbench"]
LONGEST_RUN_S = 100
KEPT_CAUSES = 5
SUITES = "suites"


def output_of(command: list[str], folder: Path, **variables: str) -> tuple[str, str]:
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=LONGEST_RUN_S,
        check=True,
    )
    return done.stdout, done.stderr


def last_json(printed: str) -> dict[str, Any]:
    return json.loads(re.findall(r"^\{.*\}$", printed, re.MULTILINE)[-1])


def command_of(name: str, folder: Path) -> list[str]:
    if (script := PROGRAMS / f"{name}.py").exists():
        return [sys.executable, str(script)]
    source = str(PROGRAMS / f"{name}.cu")
    output_of(["nvcc", "-O2", "-std=c++17", "-arch=native", source, "-o", name], folder)
    return [f"./{name}"]


def diagnose(program: list[str], profiler: str, step_us: float, folder: Path) -> dict[str, Any]:
    options = ["--json", "--no-plot", f"--step-us={step_us}", f"--calibration=../{SUITES}"]
    if profiler == "nsight":
        profile = [*LAUNCHBENCH, "profile", *options, "-o", "trace", "--", *program, "trace"]
        findings, printed = output_of(profile, folder)
    else:
        (folder / "trace").mkdir()
        printed, _ = output_of([*program, "trace", "trace"], folder)
        trace = "trace/trace.json" if profiler == "pytorch" else "trace"
        findings, _ = output_of([*LAUNCHBENCH, "trace", *options, trace], folder)
    found = json.loads(findings)
    kept = "verdict", "framework", "loops", "predicted_graph_step_us", "remedies", "notes"
    return {
        "traced": last_json(printed),
        "found": {key: found[key] for key in kept}
        | {"steps": found["step"] and found["step"]["count"]}
        | {"causes": found["causes"][:KEPT_CAUSES]},
    }


def record(name: str, expected: dict[str, str], folder: Path) -> dict[str, Any]:
    folder.mkdir(parents=True)
    program = command_of(name, folder)

    def time_with(*remedy: str, **variables: str) -> dict[str, Any]:
        return last_json(output_of([*program, "time", *remedy], folder, **variables)[0])

    times = {"eager": time_with()}
    result = diagnose(program, expected["profiler"], times["eager"]["step_us"], folder)
    for first in result["found"]["remedies"][:1]:
        workers = re.search(r"num_workers=(\d+)", first["code"])
        variables = {"BLIND_WORKERS": workers[1]} if workers else {}
        times[first["kind"]] = time_with(first["kind"], **variables)
    # What a graph really saves decides which verdict is right.
    graph = "wider_jit" if expected["framework"] == "jax" else "graph"
    if graph not in times:
        times[graph] = time_with(graph)
    return result | {"times": times}


def main() -> None:
    folder, failed = Path(sys.argv[1]), False
    expected = json.loads((PROGRAMS / "expected.json").read_text())
    names = sys.argv[2:] or expected
    if recorded := [name for name in names if (folder / f"{name}.json").exists()]:
        sys.exit(f"{folder} already holds a record of {recorded[0]}; name another folder")
    if not (folder / SUITES).exists():
        subprocess.run([*LAUNCHBENCH, "profile", "-o", folder / SUITES], check=True)
    for name in names:
        # Written first, so that a program counts against the score however it fails.
        file = folder / f"{name}.json"
        file.write_text("null\n")
        try:
            file.write_text(json.dumps(record(name, expected[name], folder / name), indent=1))
        except subprocess.SubprocessError as error:
            print(f"{name}: {error}\n{getattr(error, 'stderr', '')}", file=sys.stderr, flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
