"""Draws batches of conditioned samples from a small diffusion model, in 12 DDIM steps each."""

import math
from itertools import cycle, islice

import torch
from driver import Driver, torch_profiler
from torch import nn

FEATURES, CONDITIONS, WIDTH = 64, 32, 512
BATCH = 1024
NOISE_LEVELS = 12


class Denoiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.levels = nn.Parameter(torch.randn(NOISE_LEVELS, WIDTH))
        self.entry = nn.Linear(FEATURES + CONDITIONS, WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH)
            )
            for _ in range(3)
        )
        self.exit = nn.Linear(WIDTH, FEATURES)

    def forward(self, sample: torch.Tensor, condition: torch.Tensor, level: int) -> torch.Tensor:
        hidden = self.entry(torch.cat([sample, condition], dim=1)) + self.levels[level]
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.exit(hidden)


@torch.no_grad()
def main() -> None:
    driver = Driver(["graph"], round_steps=25, trace_steps=20, recorder=torch_profiler)
    torch.manual_seed(3)
    torch.set_float32_matmul_precision("high")
    model = Denoiser().cuda().eval()
    conditions = cycle(torch.randn(16, BATCH, CONDITIONS).cuda())
    angles = [1.5 * level / NOISE_LEVELS for level in range(NOISE_LEVELS + 1)]
    samples: list[torch.Tensor] = []

    def step(condition: torch.Tensor) -> torch.Tensor:
        sample = torch.randn(BATCH, FEATURES, device=condition.device)
        for level in reversed(range(NOISE_LEVELS)):
            now, then = angles[level + 1], angles[level]
            noise = model(sample, condition, level)
            clean = ((sample - math.sin(now) * noise) / math.cos(now)).clamp(-1, 1)
            sample = math.cos(then) * clean + math.sin(then) * noise
        return sample

    def run(steps: int) -> None:
        for condition in islice(conditions, steps):
            samples.append(step(condition))

    if driver.remedy == "graph":
        static = next(conditions).clone()
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            samples.append(step(static))
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            output = step(static)

        def run(steps: int) -> None:
            for condition in islice(conditions, steps):
                static.copy_(condition)
                graph.replay()
                samples.append(output.clone())

    driver.drive(run, torch.cuda.synchronize, lambda: torch.cat(samples).norm(dim=1).mean().item())


if __name__ == "__main__":
    main()
