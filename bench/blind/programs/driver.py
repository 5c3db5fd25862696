"""The command line that the Python programs share: `time [REMEDY]` and `trace [DIR]`."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

ROUNDS = 7
WARM_UP_ROUNDS = 3  # Long enough to use up what a loader's workers have prefetched.
TRACE_WARM_UP_STEPS = 5

Recorder = Callable[[Path], AbstractContextManager[None]]


@contextmanager
def torch_profiler(directory: Path) -> Iterator[None]:
    from torch.profiler import ProfilerActivity, profile  # noqa: PLC0415

    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
        yield
    profiler.export_chrome_trace(str(directory / "trace.json"))


@contextmanager
def jax_profiler(directory: Path) -> Iterator[None]:
    import jax  # noqa: PLC0415

    with jax.profiler.trace(str(directory)):
        yield


class Driver:
    """Reads the command line when it is made, so that a mistake shows before the set-up."""

    def __init__(
        self,
        remedies: list[str],
        *,
        round_steps: int,
        trace_steps: int,
        recorder: Recorder | None = None,
    ) -> None:
        parser = argparse.ArgumentParser()
        parser.set_defaults(remedy=None, directory=None)
        modes = parser.add_subparsers(dest="mode", required=True)
        modes.add_parser("time").add_argument("remedy", nargs="?", choices=remedies)
        trace = modes.add_parser("trace")
        if recorder:
            trace.add_argument("directory", nargs="?", type=Path)
        arguments = parser.parse_args()
        self.remedy: str | None = arguments.remedy
        self._mode: str = arguments.mode
        self._directory: Path | None = arguments.directory
        self._round_steps = round_steps
        self._trace_steps = trace_steps
        self._recorder = recorder

    def drive(
        self,
        run: Callable[[int], None],
        synchronize: Callable[[], object],
        checksum: Callable[[], float],
    ) -> None:
        """Times or traces `run`, which takes a number of steps, and prints the result."""
        if self._mode == "time":
            report = {**self._time(run, synchronize), "checksum": float(checksum())}
        else:
            report = self._trace(run, synchronize)
        print(json.dumps(report))

    def _time(
        self, run: Callable[[int], None], synchronize: Callable[[], object]
    ) -> dict[str, object]:
        steps_before_capture = 1 if self.remedy == "graph" else 0
        run(WARM_UP_ROUNDS * self._round_steps - steps_before_capture)
        synchronize()
        rounds_us = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            run(self._round_steps)
            synchronize()
            rounds_us.append((time.perf_counter() - start) * 1e6 / self._round_steps)
        return {"step_us": statistics.median(rounds_us), "rounds_us": rounds_us}

    def _trace(
        self, run: Callable[[int], None], synchronize: Callable[[], object]
    ) -> dict[str, object]:
        run(TRACE_WARM_UP_STEPS)
        synchronize()
        if self._recorder and self._directory:
            self._directory.mkdir(parents=True, exist_ok=True)
            with self._recorder(self._directory):
                run(self._trace_steps)
                synchronize()
            return {"steps": self._trace_steps, "warm_up_steps": 0}
        run(self._trace_steps)
        synchronize()
        return {"steps": self._trace_steps, "warm_up_steps": TRACE_WARM_UP_STEPS}
