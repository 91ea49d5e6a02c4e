"""Trains a graph-attention layer and an edge MLP, with no array for the edges."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import argot
from argot.graph import aggregate, knn, softmax

NODES = 2000

torch.manual_seed(3)
k = argot.load(Path(__file__).with_suffix(".slang"))
points = torch.rand(NODES, 3) * 10
graph = knn(points, 12)
j, i = torch.from_numpy(graph.edge_index())


def train(name: str, model: Callable[..., Any], target: Any, *shapes: tuple[int, ...]) -> None:
    weights = [(0.3 * torch.randn(shape)).requires_grad_() for shape in shapes]
    optimizer, losses = torch.optim.Adam(weights, 0.03), []
    for _ in range(200):
        optimizer.zero_grad()
        loss = (model(*weights) - target).square().mean() / target.var()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    print(
        f"{name}: the error fell from {losses[0]:.3f} to {losses[-1]:.3f} of the target's variance"
    )
    assert losses[-1] < 0.05


# Each node is to copy the features of its neighbour whose first feature is highest, softly.
x = torch.randn(NODES, 8)
neighbours = x[j].view(NODES, 12, 8)
copied = ((3 * neighbours[..., :1]).softmax(1) * neighbours).sum(1)


def attention(w: Any, a: Any, b: Any) -> Any:
    src, dst = {"h": x @ w, "fromSource": x @ a}, {"fromDestination": x @ b}
    return aggregate(graph, k.value, reduce=softmax(k.score), src=src, dst=dst)


train("attention", attention, copied, (8, 8), (8,), (8,))

# Each node is to find the mean of its neighbours' charges and distances.
charge = torch.randn(NODES)
field = (charge[j] + (points[j] - points[i]).norm(dim=1)).view(NODES, 12).mean(1)


def edge_mlp(w1: Any, b1: Any, w2: Any) -> Any:
    weights = {"w1": w1, "b1": b1, "w2": w2}
    edge = {"d": graph.displacements}
    return aggregate(graph, k.mlp, reduce="mean", src={"charge": charge}, edge=edge, params=weights)


train("edge MLP", edge_mlp, field, (16, 4), (16,), (16,))
