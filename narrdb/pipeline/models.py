"""The models in use, which each process loads when it first needs them."""

from functools import lru_cache
from typing import TYPE_CHECKING

from analysis.learning.weights import Weights, shipped
from analysis.models import MODEL_NAMES, Models
from annotations.models import TrainedModel

if TYPE_CHECKING:
    from analysis.encoder.base import Encoder


def encoder() -> "Encoder":
    from analysis.encoder.loading import load_encoder

    return load_encoder()


def fetch_models() -> None:
    """Fill the download cache, so that analysis needs no network."""
    from analysis.downloads.spacy_models import spacy_model
    from analysis.syntax.parsing import SPACY_MODEL

    encoder()
    spacy_model(SPACY_MODEL)


def digests(*names: str) -> dict[str, str]:
    """Which weights these models have: the user's own, or else the shipped ones."""
    own = dict(TrainedModel.objects.values_list("name", "digest"))
    return {name: own.get(name) or shipped(name).digest for name in names}


def models() -> Models:
    import torch

    from analysis.encoder.loading import usable_threads

    torch.set_num_threads(usable_threads())
    return Models(**{name: _weights(name, one) for name, one in digests(*MODEL_NAMES).items()})


@lru_cache(maxsize=len(MODEL_NAMES))
def _weights(name: str, digest: str) -> Weights:
    own = TrainedModel.objects.filter(name=name, digest=digest).first()
    return Weights(bytes(own.data)) if own else shipped(name)
