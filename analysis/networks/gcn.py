"""Node classification after Bleiweiss (2023): a graph convolutional network, and two baselines."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support

from analysis.document.arrays import Doubles
from analysis.inference.authors import Codes
from analysis.inference.estimates import Estimate, mean
from analysis.networks.graphs import Communities, Network

EPOCHS = 500
SPLITS = 10
FEWEST_NODES = 10  # so that each part of the split has one
GCN, MAJORITY, PROPAGATION = "GCN", "majority", "label propagation"
_SPLIT = (0.7, 0.8)
_WIDTH = 32
_DROPOUT = 0.2
_SPREAD = 0.5  # the part of a node's label that comes from its neighbours


@dataclass(frozen=True)
class SplitMetrics:
    """Each split's metrics. Precision, recall and F1 are weighted by each class's size."""

    nodes: int
    accuracy: Doubles
    precision: Doubles
    recall: Doubles
    f1: Doubles


@dataclass(frozen=True)
class Classification:
    """The metrics of the GCN and its baselines on one network."""

    test: dict[str, SplitMetrics]  # by model
    training: SplitMetrics  # the GCN's, which is what Bleiweiss reports

    def estimate(self, scores: Doubles) -> Estimate:
        """Estimate the mean of the splits' test scores, by Nadeau and Bengio's (2003) t-test.

        variance = s² (1 / splits + test nodes / training nodes), since the splits share nodes.
        """
        found = mean(scores, range(len(scores)))
        if found.error is None:
            return found
        overlap = len(scores) * self.test[GCN].nodes / self.training.nodes
        return replace(found, error=found.error * (1 + overlap) ** 0.5)

    def lead(self, baseline: str) -> Estimate:
        """Estimate the GCN's accuracy less the baseline's.

        Not F1: by that, even a blind guess beats the majority class.
        """
        return self.estimate(self.test[GCN].accuracy - self.test[baseline].accuracy)


def normalised(adjacency: Doubles) -> Doubles:
    """Return D^-1/2 (A + I) D^-1/2, the normalised adjacency of Kipf and Welling (2017)."""
    looped = adjacency + np.eye(len(adjacency))
    scales = looped.sum(axis=1) ** -0.5
    return np.asarray(scales[:, None] * looped * scales)


def classify_nodes(
    network: Network,
    communities: Communities,
    *,
    epochs: int = EPOCHS,
    splits: int = SPLITS,
    seed: int = 0,
) -> Classification:
    """Predict each node's community in so many random splits, which all the models share."""
    size, places = len(network.nodes), {node: i for i, node in enumerate(network.nodes)}
    adjacency = np.zeros((size, size))
    for (source, target), weight in network.weights.items():
        adjacency[places[source], places[target]] = weight
    adjacency += adjacency.T
    labels = np.array([communities.membership[node] - 1 for node in network.nodes])
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(size), (splits, 1)), axis=1)
    training, validation, test = np.split(orders, [round(one * size) for one in _SPLIT], axis=1)
    known = np.zeros((splits, size, len(communities)))
    known[np.arange(splits)[:, None], training, labels[training]] = 1
    counts = known.sum(axis=1, keepdims=True)
    # Label spreading (Zhou et al., 2004). A node that no label reaches takes the commonest.
    spread = np.linalg.inv(np.eye(size) - _SPREAD * normalised(adjacency)) @ known
    predictions = {
        GCN: _train_gcn(adjacency, labels, training, validation, epochs, seed),
        MAJORITY: counts.argmax(axis=2).repeat(size, axis=1),
        PROPAGATION: (spread + 1e-12 * counts).argmax(axis=2),
    }
    return Classification(
        {model: _metrics(labels, found, test) for model, found in predictions.items()},
        _metrics(labels, predictions[GCN], training),
    )


def _train_gcn(
    adjacency: Doubles, labels: Codes, training: Codes, validation: Codes, epochs: int, seed: int
) -> NDArray[np.int64]:
    """Splits x nodes: the predictions of the epoch that is best on each split's validation nodes.

    The splits' networks are stacked and trained at once, which costs little more than one.
    """
    import torch

    random, splits = torch.Generator().manual_seed(seed), len(training)
    degrees = np.log((adjacency > 0).sum(axis=1, keepdims=True))
    spread = torch.tensor(normalised(adjacency), dtype=torch.float32)
    features = spread @ torch.tensor((degrees - degrees.mean()) / max(degrees.std(), 1e-6)).float()
    true, rows, classes = torch.tensor(labels), torch.arange(splits)[:, None], labels.max() + 1
    trained, validated = torch.tensor(training), torch.tensor(validation)

    def layer(inputs: int, outputs: int) -> list[torch.Tensor]:
        """Weights and biases, begun as those of `torch.nn.Linear` are."""
        drawn = (torch.rand(splits, size, outputs, generator=random) for size in (inputs, 1))
        return [((2 * one - 1) / inputs**0.5).requires_grad_() for one in drawn]

    first, second = layer(1, _WIDTH), layer(_WIDTH, int(classes))
    optimiser = torch.optim.Adam([*first, *second], lr=0.01)

    def forward(dropout: float) -> torch.Tensor:
        hidden = (features * first[0] + first[1]).relu()
        if dropout:
            is_kept = torch.rand(hidden.shape[1:], generator=random) >= dropout
            hidden = hidden * (is_kept / (1 - dropout))
        return spread @ (hidden @ second[0]) + second[1]

    best, predictions = torch.full((splits, 1), -1), true.expand(splits, -1)
    for _ in range(epochs):
        optimiser.zero_grad()
        logits = forward(_DROPOUT)[rows, trained].transpose(1, 2)
        (splits * torch.nn.functional.cross_entropy(logits, true[trained])).backward()
        optimiser.step()
        with torch.no_grad():
            tried = forward(0).argmax(dim=2)
        right = (tried == true)[rows, validated].sum(dim=1, keepdim=True)
        predictions, best = tried.where(right >= best, predictions), right.maximum(best)
    return predictions.numpy()


def _metrics(labels: Codes, predictions: NDArray[np.int64], nodes: Codes) -> SplitMetrics:
    weighted = [
        precision_recall_fscore_support(labels[own], one[own], average="weighted", zero_division=0)
        for one, own in zip(predictions, nodes, strict=True)
    ]
    precision, recall, f1 = np.array([one[:3] for one in weighted]).T
    # Recall that is weighted by each class's size is the accuracy.
    return SplitMetrics(len(nodes[0]), recall, precision, recall, f1)
