"""Classifies camera frames one at a time with MobileNetV3, and reads each frame's top score."""

from itertools import cycle, islice

import torch
import torchvision
from driver import Driver, torch_profiler


@torch.no_grad()
def main() -> None:
    driver = Driver(
        ["graph", "fewer_waits"], round_steps=30, trace_steps=30, recorder=torch_profiler
    )
    torch.manual_seed(1)
    model = torchvision.models.mobilenet_v3_large(weights=None)
    for module in model.modules():
        if isinstance(module, torch.nn.Conv2d):
            # With the default weights and untrained batch norms, the signal dies out.
            torch.nn.init.kaiming_normal_(module.weight)
    model = model.cuda().eval()
    mean = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1).cuda()
    deviation = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1).cuda()
    frames = cycle(torch.randint(256, (32, 1, 3, 224, 224), dtype=torch.uint8))
    scores: list[float] = []

    def step(frame: torch.Tensor) -> torch.Tensor:
        image = (frame.float() / 255 - mean) / deviation
        return model(image).softmax(dim=1).max()

    def run(steps: int) -> None:
        for frame in islice(frames, steps):
            scores.append(step(frame.cuda()).item())

    if driver.remedy == "fewer_waits":

        def run(steps: int) -> None:
            kept = []
            for frame in islice(frames, steps):
                kept.append(step(frame.cuda()).detach().clone())
            scores.extend(torch.stack(kept).tolist())

    if driver.remedy == "graph":
        static = next(frames).cuda().clone()
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            scores.append(step(static).item())
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            output = step(static)

        def run(steps: int) -> None:
            for frame in islice(frames, steps):
                static.copy_(frame)
                graph.replay()
                scores.append(output.item())

    driver.drive(run, torch.cuda.synchronize, lambda: sum(scores))


if __name__ == "__main__":
    main()
