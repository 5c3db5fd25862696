"""The brief output of a run on all of a host's GPUs, and of one rank of a job."""

from pathlib import Path

from launchbench.analyse.findings import Findings
from launchbench.show.brief.doubts import failures_in, fit_warnings
from launchbench.show.brief.footer import print_plots, report_command
from launchbench.show.brief.page import Page
from launchbench.show.brief.screen import print_screen
from launchbench.show.text import counted

ByGpu = dict[int, Findings | None]
"""None for a GPU that gave no results."""
_RANK_WARNING_LINES = 3


def print_all_gpus(by_gpu: ByGpu, folder: Path, plots: list[Path]) -> None:
    """The first GPU with results stands for all. The others add their warnings."""
    page = Page()
    gpu, shown = next((gpu, findings) for gpu, findings in by_gpu.items() if findings)
    failures, doubts = _warnings({other: by_gpu[other] for other in by_gpu if other != gpu})
    footer = page.place(f"Shown: GPU {gpu} of {counted(len(by_gpu), 'GPU')}. Results", folder)
    footer += report_command(page, "Full output", folder, shown.margin)
    print_screen(page, shown, footer, failures=failures, doubts=doubts)
    print_plots(page, plots)


def print_rank(number: int, by_gpu: ByGpu, place: Path, job_folder: Path, margin: float) -> None:
    """No table, since all ranks share one screen."""
    page = Page()
    failures, doubts = _warnings(by_gpu)
    warnings = [f"Rank {number}, {warning}" for warning in failures + doubts]
    page.print(fit_warnings(page, warnings, _RANK_WARNING_LINES), "yellow")
    page.print(page.place(f"Rank {number}", place))
    if number == 0:
        page.print(report_command(page, "When all are done", job_folder, margin))


def _warnings(by_gpu: ByGpu) -> tuple[list[str], list[str]]:
    failures, doubts = [], []
    for gpu, findings in by_gpu.items():
        failed = failures_in(findings) if findings else ["Failed: no results."]
        failures += [f"GPU {gpu}: {failure}" for failure in failed]
        doubts += [f"GPU {gpu}: {note}" for note in (findings.notes if findings else ())]
    return failures, doubts
