"""Run spaCy's pipeline in half the time that `pipe` takes, for the same result."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distributions
from typing import TYPE_CHECKING, Any, TypeVar

from threadpoolctl import ThreadpoolController

from analysis.document.language import Language
from analysis.downloads import conda
from analysis.downloads.cache import cached
from analysis.errors import UserError
from analysis.languages import DEFAULT
from analysis.syntax.lemmas import RULES, Lemmatizer

# The trained heads read this version's parses. It works with any spaCy 3.8.
PIPELINE_VERSION = "3.8.0"


def spacy_model(name: str) -> str:
    """What to give `spacy.load` for the pinned pipeline, downloading it if it is not installed."""
    if any(installed.version == PIPELINE_VERSION for installed in distributions(name=name)):
        return name
    package = f"spacy-model-{name}"
    folder = cached(
        f"{package}-{PIPELINE_VERSION.removesuffix('.0')}",
        lambda target: conda.unpack(f"{package}=={PIPELINE_VERSION}", target),
    )
    pipeline = folder / "site-packages" / name / f"{name}-{PIPELINE_VERSION}"
    if not (pipeline / "config.cfg").is_file():
        raise UserError(f"{folder} does not hold {pipeline.name}: delete it to download it again.")
    return str(pipeline)


if TYPE_CHECKING:
    from spacy.language import Language as Pipeline
    from spacy.tokens import Doc

_WORDS_AT_ONCE = 4000  # in about 60 MB

Origin = TypeVar("Origin")  # whatever the caller knows of a passage


@cache
def load_parser(language: Language = DEFAULT) -> "Pipeline":
    import spacy
    from thinc.api import NumpyOps

    unused = ["ner", "senter", *["attribute_ruler"] * language.grammar.is_universal]
    parser = spacy.load(spacy_model(language.parser), exclude=unused)
    # The lemmatizer searches these lists for every new word.
    index = parser.get_pipe("lemmatizer").lookups.get_table("lemma_index")  # type: ignore[attr-defined]
    index.update({part: frozenset(lemmas) for part, lemmas in index.items()})
    # NumPy multiplies matrices up to three times as fast as the library that spaCy brings.
    operations = NumpyOps(use_blis=False)
    for layer in parser.get_pipe("tok2vec").model.walk():  # type: ignore[attr-defined]
        layer.ops = operations
    return parser


def parsed(
    passages: Iterable[tuple[str, Origin]], language: Language
) -> Iterator[list[tuple["Doc", list[str], Origin]]]:
    """A few thousand words at a time: each passage with its lemmas."""
    parser = load_parser(language)
    lemmatizer = Lemmatizer(parser)
    for docs, origins in _batches(parser, passages):
        # The other cores are the encoder's.
        with _libraries().limit(limits=1, user_api="blas"):
            _annotate(parser, docs)
        yield list(zip(docs, lemmatizer.lemmas(docs), origins, strict=True))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _batches(
    parser: "Pipeline", passages: Iterable[tuple[str, Origin]]
) -> Iterator[tuple[list["Doc"], list[Origin]]]:
    docs, origins, words = [], [], 0
    for passage, origin in passages:
        docs.append(parser.make_doc(passage))
        origins.append(origin)
        words += len(docs[-1])
        if words >= _WORDS_AT_ONCE:
            yield docs, origins
            docs, origins, words = [], [], 0
    if docs:
        yield docs, origins


def _annotate(parser: "Pipeline", docs: list["Doc"]) -> None:
    network: Any
    for name, network in parser.pipeline:
        if name == "parser":
            network.set_annotations(docs, _transitions(network, docs))
        elif name not in RULES:
            network.set_annotations(docs, network.predict(docs))


def _transitions(network: Any, docs: list["Doc"]) -> list[Any]:
    """The same as `predict`, whose inner loop takes Python's lock many times for each word."""
    states = unfinished = network.moves.init_batch(docs)
    scorer = network.model.predict(docs)
    while unfinished:
        unfinished = network.transition_states(unfinished, scorer.predict(unfinished))
    scorer.clear_memory()
    return list(states)
