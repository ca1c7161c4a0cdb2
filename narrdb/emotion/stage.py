"""Each voice's emotion dynamics, and the story's shape, by every lexicon."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.emotion.correlations import resample
from analysis.emotion.dynamics import MATCHED, WINDOW, matched_metrics, metrics, metrics_by_name
from analysis.emotion.shapes import SEGMENTS, story_shape
from annotations import bulk
from annotations.models import Book, Dynamics, StoryShape
from narrdb.emotion.scoring import ScoredBook, Scorer, scorers
from narrdb.pipeline.stage import Progress, Stage

POINTS = 200  # of each stored arc
_DECIMALS = 5

Record = dict[str, Any]


@dataclass(frozen=True)
class Felt:
    dynamics: list[Record] = field(default_factory=list)
    shapes: list[Record] = field(default_factory=list)


class EmotionStage(Stage[Felt]):
    name = "emotion"
    version = 3
    after = ("speakers",)

    def parameters(self, language: str) -> dict[str, Any]:
        lexicons = {name: one.digest or "built in" for name, one in scorers(language).items()}
        return {"lexicons": lexicons, "window": WINDOW, "segments": SEGMENTS}

    def compute(self, book: Book, progress: Progress) -> Felt:
        reading, felt = ScoredBook(book), Felt()
        for scorer in scorers(book.language).values():
            for dimension in scorer.dimensions:
                about = {"book_id": book.pk, "lexicon": scorer.name, "dimension": dimension}
                felt.dynamics.extend(about | one for one in _dynamics(reading, scorer, dimension))
                felt.shapes.extend(about | one for one in _shape(reading, scorer, dimension))
        return felt

    def store(self, book: Book, result: Felt) -> None:
        for model, records in ((Dynamics, result.dynamics), (StoryShape, result.shapes)):
            model.objects.filter(book=book).delete()
            bulk.insert(model, records)


def _dynamics(reading: ScoredBook, scorer: Scorer, dimension: str) -> Iterator[Record]:
    arcs = list(reading.arcs(scorer, dimension))
    matched = matched_metrics([spoken.arc for spoken in arcs], WINDOW)
    for spoken, own in zip(arcs, map(metrics_by_name, matched), strict=True):
        yield {
            "voice_kind": spoken.voice.kind,
            "speaker_id": spoken.voice.speaker,
            "tokens": len(spoken.voice.tokens),
            "coverage": spoken.coverage,
            "metrics": metrics(spoken.arc) | {MATCHED[name]: own[name] for name in MATCHED},
            "curve": resample(spoken.arc, POINTS).round(_DECIMALS).tolist(),
        }


def _shape(reading: ScoredBook, scorer: Scorer, dimension: str) -> Iterator[Record]:
    if shape := story_shape(values := reading.for_shapes(scorer, dimension)):
        yield {
            "coverage": float(np.mean(~np.isnan(values))),
            "curve": shape.smoothed.round(_DECIMALS).tolist(),
            "accumulated": shape.accumulated.round(_DECIMALS).tolist(),
            "shape": shape.name,
            "nearest": shape.nearest,
            "fit": round(shape.fit, _DECIMALS),
            "p": round(shape.p, _DECIMALS),
        }
