"""What a profile of our own suites says."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path

from rich.text import Text

from launchbench.analyse.trace.calibrate import Slowdown
from launchbench.show.terminal import new_table, plain_console
from launchbench.show.text import format_ns, format_ratio, printable


def how_to_open(report: Path) -> str:
    return printable(f"To see it in Nsight Systems: nsys-ui {shlex.quote(str(report))}")


def print_profile(slowdowns: list[Slowdown], report: Path, calibration: Path | None) -> None:
    table = new_table("case", ["untraced", "traced", "slowed by"])
    for case in slowdowns:
        times = map(format_ns, (case.untraced_ns, case.traced_ns))
        table.add_row(Text(printable(case.name)), *times, format_ratio(case.ratio))
    console = plain_console()
    console.print(table, "")
    console.print("Median ns per kernel, in two short runs: the host's drift is in the ratio too.")
    if calibration:
        console.print(printable(f"For `trace --calibration` on this machine: {calibration}"))
    console.print(how_to_open(report))


def profile_json(slowdowns: list[Slowdown], report: Path, calibration: Path | None) -> str:
    files = {"report": str(report), "calibration": calibration and str(calibration)}
    return json.dumps(files | {"cases": list(map(asdict, slowdowns))}, indent=2)
