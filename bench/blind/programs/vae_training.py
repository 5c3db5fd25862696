"""Trains a small convolutional variational autoencoder with Adam, and logs every step's loss."""

from itertools import cycle, islice

import torch
from driver import Driver, torch_profiler
from torch import nn
from torch.nn import functional

LATENTS = 16


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            *(nn.Conv2d(1, 16, 4, 2, 1), nn.BatchNorm2d(16), nn.LeakyReLU(0.2)),
            *(nn.Conv2d(16, 32, 4, 2, 1), nn.BatchNorm2d(32), nn.LeakyReLU(0.2)),
            *(nn.Flatten(), nn.Linear(32 * 7 * 7, 2 * LATENTS)),
        )
        self.decoder = nn.Sequential(
            *(nn.Linear(LATENTS, 32 * 7 * 7), nn.ReLU(), nn.Unflatten(1, (32, 7, 7))),
            *(nn.ConvTranspose2d(32, 16, 4, 2, 1), nn.BatchNorm2d(16), nn.ReLU()),
            nn.ConvTranspose2d(16, 1, 4, 2, 1),
        )

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        mean, log_variance = self.encoder(images).chunk(2, dim=1)
        logits = self.decoder(mean + torch.randn_like(mean) * (0.5 * log_variance).exp())
        error = functional.binary_cross_entropy_with_logits(logits, images, reduction="sum")
        divergence = -0.5 * (1 + log_variance - mean.pow(2) - log_variance.exp()).sum()
        return (error + divergence) / len(images)


def main() -> None:
    driver = Driver(
        ["graph", "fewer_waits"], round_steps=50, trace_steps=40, recorder=torch_profiler
    )
    torch.manual_seed(2)
    model = Autoencoder().cuda()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, capturable=driver.remedy == "graph")
    blobs = functional.interpolate(torch.rand(4096, 1, 4, 4), size=28, mode="bilinear")
    batches = cycle((blobs > 0.6).float().cuda().split(64))
    losses: list[float] = []

    def step(images: torch.Tensor) -> torch.Tensor:
        optimizer.zero_grad()
        loss = model(images)
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 100.0)
        optimizer.step()
        return loss.detach()

    def run(steps: int) -> None:
        for batch in islice(batches, steps):
            losses.append(step(batch).item())

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            kept = []
            for batch in islice(batches, steps):
                kept.append(step(batch).detach().clone())
            losses.extend(torch.stack(kept).tolist())

    if driver.remedy == "graph":
        static = next(batches).clone()
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            losses.append(step(static).item())
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            output = step(static)

        def run(steps: int) -> None:
            for batch in islice(batches, steps):
                static.copy_(batch)
                graph.replay()
                losses.append(output.item())

    driver.drive(run, torch.cuda.synchronize, lambda: sum(losses) / len(losses))


if __name__ == "__main__":
    main()
