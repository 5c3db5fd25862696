"""Trains a small autoencoder, eagerly or as a graph. See docs/walkthrough.md."""

import argparse
import hashlib
import time
from collections.abc import Callable, Iterator

import torch
from torch import nn

WIDTH, BATCH_SIZE, WARM_UP_STEPS, TIMED_STEPS = 256, 32, 20, 200
Step = Callable[[torch.Tensor], torch.Tensor]


def timed_batches() -> Iterator[torch.Tensor]:
    data = torch.randn(WARM_UP_STEPS + TIMED_STEPS, BATCH_SIZE, WIDTH, device="cuda")
    yield from data[:WARM_UP_STEPS]
    torch.cuda.synchronize()
    start = time.perf_counter()
    yield from data[WARM_UP_STEPS:]
    torch.cuda.synchronize()
    print(f"{1e6 * (time.perf_counter() - start) / TIMED_STEPS:.0f} us a step")


def train_eagerly(step: Step, batches: Iterator[torch.Tensor]) -> torch.Tensor:
    for batch in batches:
        output = step(batch)
    return output


def train_as_a_graph(step: Step, batches: Iterator[torch.Tensor]) -> torch.Tensor:
    batches = iter(batches)
    static = next(batches).cuda().clone()
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        output = step(static)  # The first step runs as usual, and warms up.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side):
        output = step(static)  # Recorded, not run.
    for batch in batches:
        static.copy_(batch)
        graph.replay()  # Overwrites `output`.
    return output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", action="store_true", help="capture the step")
    train = train_as_a_graph if parser.parse_args().graph else train_eagerly

    torch.manual_seed(0)
    blocks = [(nn.LayerNorm(WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH)) for _ in range(4)]
    model = nn.Sequential(*(layer for block in blocks for layer in block)).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)

    def step(batch: torch.Tensor) -> torch.Tensor:
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(batch), batch)
        loss.backward()
        optimizer.step()
        return loss.detach()

    loss = train(step, timed_batches())
    weights = nn.utils.parameters_to_vector(model.parameters()).detach().cpu().numpy()
    print(f"loss {loss.item():.6f}, weights {hashlib.sha256(weights).hexdigest()[:16]}")


if __name__ == "__main__":
    main()
