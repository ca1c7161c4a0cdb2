"""Paper 004's node classification: a two-layer graph convolutional network on nodes' degrees."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.metrics import precision_recall_fscore_support
from torch import Tensor, nn

from analysis.networks.graphs import Communities, Network

EPOCHS = 500
FEWEST_NODES = 10  # so that each part of the split has one
_SPLIT = (0.7, 0.8)
_WIDTH = 32
_DROPOUT = 0.2


@dataclass(frozen=True)
class Scores:
    """Precision, recall and F1 are weighted by each class's size, as in the paper."""

    nodes: int
    accuracy: float
    precision: float
    recall: float
    f1: float


def normalised(adjacency: Tensor) -> Tensor:
    """D^-1/2 (A + I) D^-1/2, of Kipf and Welling."""
    looped = adjacency + torch.eye(len(adjacency))
    scales = looped.sum(dim=1).rsqrt()
    return scales[:, None] * looped * scales


def classify_nodes(
    network: Network, communities: Communities, *, epochs: int = EPOCHS, seed: int = 0
) -> dict[str, Scores]:
    """Predict each node's community. The epoch that is best on the validation nodes is scored."""
    size, places = len(network.nodes), {node: i for i, node in enumerate(network.nodes)}
    adjacency = torch.zeros(size, size)
    for (source, target), weight in network.weights.items():
        adjacency[places[source], places[target]] = adjacency[places[target], places[source]] = (
            weight
        )
    degrees = (adjacency > 0).sum(dim=1, keepdim=True).float().log()
    features = (degrees - degrees.mean()) / degrees.std().clamp(min=1e-6)
    labels = torch.tensor([communities.membership[node] - 1 for node in network.nodes])
    order = np.random.default_rng(seed).permutation(size)
    training, validation, test = np.split(order, [round(share * size) for share in _SPLIT])
    torch.manual_seed(seed)
    first, second = nn.Linear(1, _WIDTH), nn.Linear(_WIDTH, len(communities))
    optimiser = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.01)
    spread = normalised(adjacency)

    def forward(*, is_training: bool) -> Tensor:
        hidden = nn.functional.dropout(first(spread @ features).relu(), _DROPOUT, is_training)
        return second(spread @ hidden)

    best, guesses = -1.0, labels
    for _ in range(epochs):
        optimiser.zero_grad()
        nn.functional.cross_entropy(
            forward(is_training=True)[training], labels[training]
        ).backward()
        optimiser.step()
        with torch.no_grad():
            tried = forward(is_training=False).argmax(dim=1)
        if (score := float((tried == labels)[validation].float().mean())) >= best:
            best, guesses = score, tried
    majority = labels[training].mode().values.expand(len(test))
    return {
        "GCN, test nodes": _scores(labels[test], guesses[test]),
        "majority, test nodes": _scores(labels[test], majority),
        "GCN, training nodes": _scores(labels[training], guesses[training]),
    }


def _scores(true: Tensor, found: Tensor) -> Scores:
    *weighted, _ = precision_recall_fscore_support(true, found, average="weighted", zero_division=0)
    return Scores(len(true), float((true == found).float().mean()), *map(float, weighted))
