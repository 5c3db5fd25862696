"""PyTorch steps to hold `launchbench trace`'s predictions against.

`workloads.py DIR` prints each one's time, eager and as a graph, and leaves its trace in DIR.
With no argument it only runs them eagerly, in NVTX ranges, for Nsight Systems to trace.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.profiler import profile, schedule, tensorboard_trace_handler

Step = Callable[[], object]
TRACED_STEPS = 5


def inference(model: nn.Module, *shape: int) -> Step:
    model, batch = model.half().eval(), torch.randn(*shape).half()
    return torch.no_grad()(lambda: model(batch))


def encoder(width: int, tokens: int) -> Step:
    layers = [
        nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True, norm_first=True)
        for _ in range(4)
    ]
    return inference(nn.Sequential(*layers), 1, tokens, width)


def recurrent() -> Step:
    cell, inputs = nn.GRUCell(128, 128), torch.randn(20, 8, 128)

    @torch.no_grad()
    def step() -> torch.Tensor:
        state = torch.zeros_like(inputs[0])
        for each in inputs:
            state = cell(each, state)
        return state

    return step


def training(width: int, batch: int) -> Step:
    blocks = [(nn.Linear(width, width), nn.LayerNorm(width), nn.GELU()) for _ in range(4)]
    model = nn.Sequential(*(layer for block in blocks for layer in block))
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-4, momentum=0.9)
    inputs = torch.randn(batch, width)

    def step() -> None:
        optimiser.zero_grad()
        model(inputs).square().mean().backward()
        optimiser.step()

    return step


def run(step: Step) -> None:
    step()
    torch.cuda.synchronize()


def step_us(step: Step) -> float:
    times = []
    for _ in range(60):
        start = time.perf_counter()
        run(step)
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def time_both_ways(step: Step) -> dict[str, float]:
    eager = step_us(step)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return {"eager_step_us": eager, "graph_step_us": step_us(graph.replay)}


def trace(name: str, step: Step, folder: Path) -> None:
    plan = schedule(wait=0, warmup=3, active=TRACED_STEPS, repeat=1)
    save = tensorboard_trace_handler(str(folder), name, use_gzip=True)
    with profile(schedule=plan, on_trace_ready=save) as profiler:
        for _ in range(3 + TRACED_STEPS):
            run(step)
            profiler.step()


def main() -> None:
    torch.set_default_device("cuda")
    steps = {
        "small_encoder": encoder(256, 32),
        "large_encoder": encoder(2048, 4096),
        "recurrent": recurrent(),
        "small_training": training(256, 32),
        "medium_training": training(1024, 1024),
    }
    # The mode would add a Python call to every operator.
    torch.set_default_device(None)
    # A capture cannot depend on the default stream.
    torch.cuda.synchronize()
    torch.cuda.set_stream(torch.cuda.Stream())
    for step in steps.values():
        for _ in range(3):
            run(step)
    if not sys.argv[1:]:
        for name, step in steps.items():
            for _ in range(TRACED_STEPS):
                with torch.cuda.nvtx.range(name):
                    run(step)
        return
    # All are timed first, since a profiler leaves a process slower.
    times = {name: time_both_ways(step) for name, step in steps.items()}
    machine = {"gpu": torch.cuda.get_device_name(), "torch": torch.__version__}
    print(json.dumps(machine | {"workloads": times}, indent=1), flush=True)
    for name, step in steps.items():
        trace(name, step, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
