"""Trains a GRU encoder and an attending decoder with Adam to reverse strings of tokens."""

from itertools import cycle, islice

import torch
from driver import Driver, torch_profiler
from torch import nn
from torch.nn import functional

VOCABULARY, LENGTH, WIDTH, BATCH = 40, 6, 128, 128
START_TOKEN = 0


class Reverser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.encoder = nn.GRUCell(WIDTH, WIDTH)
        self.decoder = nn.GRUCell(WIDTH, WIDTH)
        self.readout = nn.Linear(2 * WIDTH, VOCABULARY)

    def forward(self, source: torch.Tensor, prompt: torch.Tensor) -> torch.Tensor:
        hidden = None
        encoded, decoded = [], []
        for token in self.embedding(source).unbind(1):
            hidden = self.encoder(token, hidden)
            encoded.append(hidden)
        for token in self.embedding(prompt).unbind(1):
            hidden = self.decoder(token, hidden)
            decoded.append(hidden)
        memory, queries = torch.stack(encoded, dim=1), torch.stack(decoded, dim=1)
        attention = (queries @ memory.transpose(1, 2) / WIDTH**0.5).softmax(dim=2)
        return self.readout(torch.cat([queries, attention @ memory], dim=2))


def main() -> None:
    driver = Driver(["graph"], round_steps=15, trace_steps=16, recorder=torch_profiler)
    torch.manual_seed(15)
    model = Reverser().cuda()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, capturable=driver.remedy == "graph")
    batches = cycle(torch.randint(1, VOCABULARY, (200 * BATCH, LENGTH)).split(BATCH))
    losses: list[float] = []

    def step(source: torch.Tensor) -> torch.Tensor:
        target = source.flip(1)
        prompt = functional.pad(target[:, :-1], (1, 0), value=START_TOKEN)
        optimizer.zero_grad()
        loss = functional.cross_entropy(model(source, prompt).flatten(0, 1), target.flatten())
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        return loss.detach()

    def run(steps: int) -> None:
        for batch in islice(batches, steps):
            losses.append(step(batch.cuda()).item())

    if driver.remedy == "graph":
        static = next(batches).cuda().clone()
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

    driver.drive(run, torch.cuda.synchronize, lambda: sum(losses))


if __name__ == "__main__":
    main()
