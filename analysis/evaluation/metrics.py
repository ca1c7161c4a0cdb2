"""The evaluations that `narrdb evaluate` runs, by name."""

from collections.abc import Callable
from typing import Any

from analysis.corpora.splits import BratCorpus, Corpus
from analysis.emotion.lexicons import DIMENSIONS
from analysis.evaluation.coreference import (
    coreference_metrics,
)
from analysis.evaluation.counts import Metrics
from analysis.evaluation.emotion import (
    pdnc_metrics,
    rating_correlations,
    rating_metrics,
    recognised_shapes,
)
from analysis.evaluation.mentions import (
    mention_metrics,
)
from analysis.evaluation.networks import network_metrics
from analysis.evaluation.quotations import (
    excerpt_quotation_metrics,
    quotation_metrics,
)
from analysis.evaluation.speakers import excerpt_speaker_metrics, speaker_metrics
from analysis.learning.weights import Models

Evaluation = Callable[[Any, str, Models], Metrics]  # of a corpus and a split


_ON_ENGLISH: dict[str, Evaluation] = {
    "quotations": lambda corpus, split, _: quotation_metrics(corpus, split),
    "mentions": lambda corpus, split, models: mention_metrics(corpus.excerpts(split), models),
    "coreference": lambda corpus, split, models: coreference_metrics(
        corpus.excerpts(split), models
    ),
    "speakers": lambda corpus, split, models: speaker_metrics(corpus.novels(split, models), models),
    "networks": lambda corpus, split, models: network_metrics(corpus.novels(split, models), models),
    "emotion": lambda corpus, split, models: {
        "emobank": rating_metrics(corpus.sentences(split), models),
        "shapes_recognised": {f"noise_{noise}": recognised_shapes(noise) for noise in (1, 1.5, 2)},
        "pdnc": pdnc_metrics(corpus.root / "pdnc"),
    },
}
_ON_BRAT: dict[str, Evaluation] = {
    "quotations": lambda corpus, split, _: excerpt_quotation_metrics(corpus, split),
    "mentions": _ON_ENGLISH["mentions"],
    "coreference": _ON_ENGLISH["coreference"],
    "speakers": lambda corpus, split, models: excerpt_speaker_metrics(
        corpus.novels(split, models), models
    ),
    "emotion": lambda corpus, split, models: {
        "emobank": dict(
            zip(
                DIMENSIONS,
                rating_correlations(models.emotion, corpus.sentences(split)),
                strict=True,
            )
        )
    },
}


def evaluations(corpus: Corpus) -> dict[str, Evaluation]:
    return _ON_BRAT if isinstance(corpus, BratCorpus) else _ON_ENGLISH
