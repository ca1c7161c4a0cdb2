"""The models in use, which each process loads when it first needs them."""

from functools import lru_cache
from typing import TYPE_CHECKING

from analysis.languages import ENGLISH, LANGUAGES, profile
from analysis.learning.weights import Weights, shipped
from analysis.models import MODEL_NAMES, Models
from annotations.models import TrainedModel

if TYPE_CHECKING:
    from analysis.encoder.base import Encoder


def encoder(language: str = ENGLISH) -> "Encoder":
    from analysis.encoder.loading import load_encoder

    return load_encoder(profile(language).encoder)


def fetch_models(language: str = ENGLISH) -> None:
    """Fill the download cache, so that analysis needs no network."""
    from analysis.downloads.spacy_models import spacy_model

    encoder(language)
    spacy_model(profile(language).parser)


def stored_name(name: str, language: str) -> str:
    return f"{language}/{name}"


def digests(*names: str, language: str = ENGLISH) -> dict[str, str]:
    """Which weights these models have: the user's own, or else the shipped ones."""
    own = dict(TrainedModel.objects.values_list("name", "digest"))
    return {
        name: own.get(stored_name(name, language)) or shipped(name, profile(language)).digest
        for name in names
    }


def models(language: str = ENGLISH) -> Models:
    import torch

    from analysis.encoder.loading import usable_threads

    torch.set_num_threads(usable_threads())
    in_use = digests(*MODEL_NAMES, language=language)
    return Models(**{name: _weights(name, language, one) for name, one in in_use.items()})


@lru_cache(maxsize=len(MODEL_NAMES) * len(LANGUAGES))
def _weights(name: str, language: str, digest: str) -> Weights:
    own = TrainedModel.objects.filter(name=stored_name(name, language), digest=digest).first()
    return Weights(bytes(own.data)) if own else shipped(name, profile(language))
