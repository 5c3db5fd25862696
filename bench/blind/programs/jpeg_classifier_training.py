"""Trains a small CNN on JPEG images that the main process decodes and augments."""

import io
import os
from itertools import islice, pairwise

import numpy as np
import torch
from driver import Driver, torch_profiler
from PIL import Image, ImageEnhance
from torch import nn
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms.functional import to_tensor

BATCH, CLASSES = 16, 10


class Photos(Dataset):
    def __init__(self) -> None:
        self.files = []
        for pixels in np.random.default_rng(5).integers(256, size=(200, 16, 16, 3), dtype=np.uint8):
            file = io.BytesIO()
            Image.fromarray(pixels).resize((160, 160)).save(file, "JPEG", quality=85)
            self.files.append(file.getvalue())

    def __len__(self) -> int:
        return 1000 * BATCH  # No run reaches the end of an epoch.

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        random = np.random.default_rng(index)  # The same sample from any worker.
        image = Image.open(io.BytesIO(self.files[index % len(self.files)]))
        left, top = random.integers(32, size=2).tolist()
        image = image.crop((left, top, left + 128, top + 128)).rotate(random.uniform(-15, 15))
        image = image.resize((64, 64), Image.Resampling.BILINEAR)
        image = ImageEnhance.Brightness(image).enhance(random.uniform(0.7, 1.3))
        return to_tensor(image), index % CLASSES


def make_model() -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise([3, 32, 64, 128]):
        convolution = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, CLASSES))


def main() -> None:
    remedies = ["graph", "loader_workers", "fewer_waits", "fused_optimizer"]
    driver = Driver(remedies, round_steps=16, trace_steps=30, recorder=torch_profiler)
    torch.manual_seed(5)
    model = make_model().cuda()
    if driver.remedy == "fused_optimizer":
        optimizer = torch.optim.Adam(model.parameters(), lr=3e-4, fused=True)
    else:
        capturable = driver.remedy == "graph"
        optimizer = torch.optim.Adam(model.parameters(), lr=3e-4, capturable=capturable)
    if driver.remedy == "loader_workers":
        workers = int(os.environ.get("BLIND_WORKERS", "8"))
        loader = DataLoader(
            Photos(), BATCH, num_workers=workers, pin_memory=True, persistent_workers=True
        )
    else:
        loader = DataLoader(Photos(), BATCH, num_workers=0)
    batches = iter(loader)
    losses: list[float] = []

    def step(images: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    def run(steps: int) -> None:
        for images, labels in islice(batches, steps):
            losses.append(step(images.cuda(), labels.cuda()).item())

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            kept = []
            for images, labels in islice(batches, steps):
                kept.append(step(images.cuda(), labels.cuda()).detach().clone())
            losses.extend(torch.stack(kept).tolist())

    if driver.remedy == "graph":
        static_images, static_labels = (part.cuda().clone() for part in next(batches))
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            losses.append(step(static_images, static_labels).item())
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            output = step(static_images, static_labels)

        def run(steps: int) -> None:
            for images, labels in islice(batches, steps):
                static_images.copy_(images)
                static_labels.copy_(labels)
                graph.replay()
                losses.append(output.item())

    driver.drive(run, torch.cuda.synchronize, lambda: sum(losses))


if __name__ == "__main__":
    main()
