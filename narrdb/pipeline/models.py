"""The models in use, which each process loads when it first needs them.

A library has two encoders, which are the same one unless it has chosen a model. `head_encoder`
is the language's own, whose token states the trained heads read. `encoder` makes every vector that
is stored or compared.
"""

import gc
import logging
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from django.db.models import QuerySet

from analysis.document.arrays import Floats
from analysis.encoder import loading
from analysis.encoder.base import Encoder, TextEncoder
from analysis.encoder.hub import PINS, ChosenModel
from analysis.languages import LANGUAGES, profile
from analysis.learning.weights import MODEL_NAMES, Models, Weights, shipped
from annotations.compiled import compiled, compiled_values
from annotations.models import Book, LibraryEncoder, StageRun, TrainedModel

# Of a search's query or an SQL parameter, all of which is embedded while the user waits.
MAX_QUERY_LENGTH = 10_000

logger = logging.getLogger(__name__)


def library_encoder() -> LibraryEncoder:
    """Return how this library embeds text. The first process that asks decides the backend."""
    if not (row := next(iter(_library_encoders()), None)):
        default = {"backend": loading.choose_backend()}
        row, _ = LibraryEncoder.objects.get_or_create(pk=1, defaults=default)
    return row


def chosen_model() -> ChosenModel | None:
    """Return the model that replaces every language's own for vectors, if there is one."""
    return next((ChosenModel(*row) for row in _chosen_models()), None)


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


def head_encoder(language: str) -> Encoder:
    """Return the encoder that the language's heads were trained on."""
    return loading.load_encoder(profile(language).encoder, library_encoder().backend)


def encoder(language: str) -> TextEncoder:
    """Return the encoder of the library's vectors in this language."""
    return loading.load_chosen(model) if (model := chosen_model()) else head_encoder(language)


def embed_examples(texts: Sequence[str], language: str) -> Floats:
    """Return the vectors of a few words or sentences that recur, such as a category's examples."""
    return _embedded(tuple(texts), encoder(language))


def head_identity(language: str) -> dict[str, str]:
    """Return the model, revision and backend of `head_encoder`, without loading it."""
    model = profile(language).encoder
    return {"model": model, "revision": PINS[model].revision, "backend": library_encoder().backend}


def encoder_identity(language: str) -> dict[str, str]:
    """Return the same of `encoder`. Two vectors can be compared only if it is equal for both."""
    if model := chosen_model():
        return {"model": model.name, "revision": model.revision, "backend": "reference"}
    return head_identity(language)


def embedded_otherwise(language: str) -> QuerySet[Book]:
    """Return the books whose stored vectors are not known to be from the library's encoder."""
    return embedded_unlike(encoder_identity(language), language)


def embedded_unlike(identity: dict[str, str], language: str) -> QuerySet[Book]:
    """Return the books whose stored vectors are not known to be from this `encoder_identity`."""
    runs = StageRun.objects.filter(stage="encode", results__gt=0)
    others = runs.exclude(inputs__contains=identity)
    return Book.objects.filter(language=language, pk__in=others.values("book"))


def fetch_models(language: str) -> None:
    """Fill the download cache, so that analysis needs no network."""
    from analysis.syntax.pipeline import spacy_model

    loading.load_encoder(profile(language).encoder)
    spacy_model(profile(language).parser)


@cache
def load_readers(language: str) -> None:
    """Load what the encoder pass needs."""
    from analysis.syntax.pipeline import load_parser

    head_encoder(language)
    load_parser(profile(language))
    _set_aside()


def stored_name(name: str, language: str) -> str:
    """Return the name under which a user's own weights for a head are stored."""
    return f"{language}/{name}"


def digests(*names: str, language: str) -> dict[str, str]:
    """Return the checksums of these heads' weights: the user's own, or else the shipped ones."""
    own = dict(_own_digests())
    return {
        name: own.get(stored_name(name, language)) or shipped(name, profile(language)).digest
        for name in names
    }


def models(language: str) -> Models:
    """Return the weights of all the heads in use."""
    in_use = digests(*MODEL_NAMES, language=language)
    return Models(**{name: _weights(name, language, one) for name, one in in_use.items()})


def weights(name: str, language: str) -> Weights:
    """Return the weights of one head in use."""
    return _weights(name, language, digests(name, language=language)[name])


@compiled
def _library_encoders() -> QuerySet[LibraryEncoder]:
    return LibraryEncoder.objects.all()


@compiled_values
def _chosen_models() -> QuerySet[LibraryEncoder, Any]:
    return LibraryEncoder.objects.exclude(model="").values_list("model", "revision", "folder")


@compiled_values
def _own_digests() -> QuerySet[TrainedModel, Any]:
    return TrainedModel.objects.values_list("name", "digest")


@lru_cache(maxsize=128)
def _embedded(texts: tuple[str, ...], in_use: TextEncoder) -> Floats:
    return in_use.embed(texts)


def _set_aside() -> None:
    """Keep the collector off the libraries' objects: each sweep of them takes a quarter second."""
    gc.collect()
    gc.freeze()


@lru_cache(maxsize=len(MODEL_NAMES) * len(LANGUAGES))
def _weights(name: str, language: str, digest: str) -> Weights:
    own = TrainedModel.objects.filter(name=stored_name(name, language), digest=digest).first()
    return Weights(bytes(own.data)) if own else shipped(name, profile(language))
