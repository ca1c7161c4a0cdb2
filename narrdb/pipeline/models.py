"""The models in use, which each process loads when it first needs them."""

import gc
import logging
import os
from functools import cache, lru_cache

from django.db.models import QuerySet

from analysis.encoder import loading
from analysis.encoder.base import Encoder
from analysis.encoder.hub import PINS
from analysis.languages import DEFAULT, LANGUAGES, profile
from analysis.learning.weights import MODEL_NAMES, Models, Weights, shipped
from annotations.models import Book, LibraryEncoder, StageRun, TrainedModel

logger = logging.getLogger(__name__)


def library_backend() -> str:
    """How this library embeds text. The first process that needs to know decides for all."""
    if not (chosen := LibraryEncoder.objects.first()):
        default = {"backend": loading.choose_backend()}
        chosen, _ = LibraryEncoder.objects.get_or_create(pk=1, defaults=default)
    return chosen.backend


def set_library_backend(backend: str) -> None:
    LibraryEncoder.objects.update_or_create(pk=1, defaults={"backend": backend})


def warn_of_ignored_backend() -> None:
    """NARRDB_ENCODER chooses only for a new library, since two backends' vectors differ."""
    asked = os.environ.get("NARRDB_ENCODER")
    if asked in loading.BACKENDS and (
        other := LibraryEncoder.objects.exclude(backend=asked).first()
    ):
        logger.warning(
            "NARRDB_ENCODER is ignored: this library is embedded by the %s encoder. "
            "`narrdb encoder %s` changes that, and embeds every book again.",
            other,
            asked,
        )


def encoder(language: str = DEFAULT.code) -> Encoder:
    return loading.load_encoder(profile(language).encoder, library_backend())


def encoder_identity(language: str) -> dict[str, str]:
    """What must be equal for two vectors to be compared."""
    model = profile(language).encoder
    return {"model": model, "revision": PINS[model].revision, "backend": library_backend()}


def embedded_otherwise(language: str) -> QuerySet[Book]:
    """The books whose stored vectors are not known to be from the library's encoder."""
    runs = StageRun.objects.filter(stage="encode", results__gt=0)
    others = runs.exclude(inputs__contains=encoder_identity(language))
    return Book.objects.filter(language=language, pk__in=others.values("book"))


def fetch_models(language: str = DEFAULT.code) -> None:
    """Fill the download cache, so that analysis needs no network."""
    from analysis.syntax.pipeline import spacy_model

    loading.load_encoder(profile(language).encoder)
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


def weights(name: str, language: str) -> Weights:
    """Those of one model in use."""
    _load_torch()
    return _weights(name, language, digests(name, language=language)[name])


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
