"""Trains GraphSAGE with AdamW to label the papers of a citation graph, all of them in each step."""

import torch
from driver import Driver, torch_profiler
from torch import nn
from torch.nn import functional

PAPERS, LABELLED, CITATIONS = 7000, 1400, 30_000
FEATURES, HIDDEN, TOPICS = 256, 64, 7


class SageLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(HIDDEN, HIDDEN)
        self.neighbours = nn.Linear(HIDDEN, HIDDEN, bias=False)
        self.norm = nn.LayerNorm(HIDDEN)

    def forward(
        self, hidden: torch.Tensor, edges: torch.Tensor, degrees: torch.Tensor
    ) -> torch.Tensor:
        sums = torch.zeros_like(hidden).index_add_(0, edges[1], hidden.index_select(0, edges[0]))
        mixed = self.norm(self.own(hidden) + self.neighbours(sums / degrees))
        return hidden + functional.dropout(mixed.relu(), 0.2, self.training)


class GraphSage(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(FEATURES, HIDDEN)
        self.layers = nn.ModuleList(SageLayer() for _ in range(3))
        self.classify = nn.Linear(HIDDEN, TOPICS)

    def forward(
        self, features: torch.Tensor, edges: torch.Tensor, degrees: torch.Tensor
    ) -> torch.Tensor:
        hidden = self.embed(features)
        for layer in self.layers:
            hidden = layer(hidden, edges, degrees)
        return self.classify(hidden)


def main() -> None:
    driver = Driver(["graph"], round_steps=25, trace_steps=30, recorder=torch_profiler)
    torch.manual_seed(14)
    topics = torch.arange(PAPERS) % TOPICS
    citing = torch.randint(PAPERS, (CITATIONS,))
    cited = torch.randint(PAPERS // TOPICS, (CITATIONS,)) * TOPICS + topics[citing]
    edges = torch.stack([torch.cat([citing, cited]), torch.cat([cited, citing])])
    degrees = edges[1].bincount(minlength=PAPERS).clamp(min=1).float().unsqueeze(1)
    features = torch.randn(PAPERS, FEATURES) + 0.05 * torch.randn(TOPICS, FEATURES)[topics]
    features, edges, degrees, topics = (part.cuda() for part in (features, edges, degrees, topics))
    model = GraphSage().cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, capturable=driver.remedy == "graph")
    total_loss = torch.zeros(()).cuda()

    def step() -> None:
        optimizer.zero_grad()
        logits = model(features, edges, degrees)
        loss = functional.cross_entropy(logits[:LABELLED], topics[:LABELLED], label_smoothing=0.1)
        loss.backward()
        optimizer.step()
        total_loss.add_(loss.detach())

    def run(steps: int) -> None:
        for _ in range(steps):
            step()

    if driver.remedy == "graph":
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            step()

        def run(steps: int) -> None:
            for _ in range(steps):
                graph.replay()

    driver.drive(run, torch.cuda.synchronize, total_loss.item)


if __name__ == "__main__":
    main()
