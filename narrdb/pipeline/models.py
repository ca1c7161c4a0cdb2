"""The models in use, which each process loads when it first needs them."""

import gc
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from analysis.languages import DEFAULT, LANGUAGES, profile
from analysis.learning.weights import Weights, shipped
from analysis.models import MODEL_NAMES, Models
from annotations.models import TrainedModel

if TYPE_CHECKING:
    from analysis.encoder.base import Encoder


def encoder(language: str = DEFAULT.code) -> "Encoder":
    from analysis.encoder.loading import load_encoder

    return load_encoder(profile(language).encoder)


def fetch_models(language: str = DEFAULT.code) -> None:
    """Fill the download cache, so that analysis needs no network."""
    from analysis.downloads.spacy_models import spacy_model

    encoder(language)
    spacy_model(profile(language).parser)


@cache
def load_readers(language: str) -> None:
    """Load what the encoder pass needs."""
    from analysis.syntax.pipeline import load_parser

    encoder(language)
    load_parser(profile(language))
    _set_aside()


def stored_name(name: str, language: str) -> str:
    return f"{language}/{name}"


def digests(*names: str, language: str) -> dict[str, str]:
    """Which weights these models have: the user's own, or else the shipped ones."""
    own = dict(TrainedModel.objects.values_list("name", "digest"))
    return {
        name: own.get(stored_name(name, language)) or shipped(name, profile(language)).digest
        for name in names
    }


def models(language: str) -> Models:
    _load_torch()
    in_use = digests(*MODEL_NAMES, language=language)
    return Models(**{name: _weights(name, language, one) for name, one in in_use.items()})


@cache
def _load_torch() -> None:
    import torch

    # The heads are too small to gain from more, and would spin on cores that others need.
    torch.set_num_threads(1)
    _set_aside()


def _set_aside() -> None:
    """Keep the collector off the libraries' objects: each sweep of them takes a quarter second."""
    gc.collect()
    gc.freeze()


@lru_cache(maxsize=len(MODEL_NAMES) * len(LANGUAGES))
def _weights(name: str, language: str, digest: str) -> Weights:
    own = TrainedModel.objects.filter(name=stored_name(name, language), digest=digest).first()
    return Weights(bytes(own.data)) if own else shipped(name, profile(language))
