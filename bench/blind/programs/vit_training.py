"""Trains a six-layer vision transformer in bfloat16 on large batches that are on the GPU."""

from itertools import cycle, islice

import torch
from driver import Driver, torch_profiler
from torch.nn import functional
from torchvision.models import VisionTransformer

BATCH, CLASSES = 128, 100


def main() -> None:
    driver = Driver(
        ["graph", "fused_optimizer"], round_steps=6, trace_steps=20, recorder=torch_profiler
    )
    torch.manual_seed(4)
    model = VisionTransformer(
        image_size=224,
        patch_size=16,
        num_layers=6,
        num_heads=12,
        hidden_dim=768,
        mlp_dim=3072,
        num_classes=CLASSES,
    ).cuda()
    if driver.remedy == "fused_optimizer":
        optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5, fused=True)
    else:
        capturable = driver.remedy == "graph"
        optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5, capturable=capturable)
    all_images = torch.randn(4, BATCH, 3, 224, 224, device="cuda")
    all_labels = torch.randint(CLASSES, (4, BATCH), device="cuda")
    batches = cycle(zip(all_images, all_labels, strict=True))
    total_loss = torch.zeros((), device="cuda")

    def step(images: torch.Tensor, labels: torch.Tensor) -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.bfloat16):
            loss = functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        total_loss.add_(loss.detach())

    def run(steps: int) -> None:
        for images, labels in islice(batches, steps):
            step(images, labels)

    if driver.remedy == "graph":
        static_images, static_labels = (part.clone() for part in next(batches))
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            step(static_images, static_labels)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            step(static_images, static_labels)

        def run(steps: int) -> None:
            for images, labels in islice(batches, steps):
                static_images.copy_(images)
                static_labels.copy_(labels)
                graph.replay()

    driver.drive(run, torch.cuda.synchronize, total_loss.item)


if __name__ == "__main__":
    main()
