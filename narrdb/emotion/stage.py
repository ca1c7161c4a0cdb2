"""The stage that stores each voice's emotion dynamics and the story's shape, by every lexicon."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.emotion.correlations import resample
from analysis.emotion.dynamics import WINDOW, all_metrics
from analysis.emotion.shapes import SEGMENTS, story_shape
from annotations import bulk
from annotations.models import Book, Dynamics, StoryShape
from narrdb.emotion.scoring import ScoredBook, Scorer, scorers
from narrdb.pipeline.stage import Progress, Stage

POINTS = 200  # of each stored arc
_DECIMALS = 5

Record = dict[str, Any]
Records = tuple[list[Record], list[Record]]  # of the dynamics, and of the shapes


class EmotionStage(Stage[Records]):
    name = "emotion"
    version = 4
    after = ("speakers",)

    def parameters(self, language: str) -> dict[str, Any]:
        lexicons = {name: one.digest or "built in" for name, one in scorers(language).items()}
        return {"lexicons": lexicons, "window": WINDOW, "segments": SEGMENTS}

    def compute(self, book: Book, progress: Progress) -> Records:
        scored, dynamics, shapes = ScoredBook(book), list[Record](), list[Record]()
        for scorer in scorers(book.language).values():
            for dimension in scorer.dimensions:
                about = {"book_id": book.pk, "lexicon": scorer.name, "dimension": dimension}
                dynamics.extend(about | one for one in _dynamics(scored, scorer, dimension))
                shapes.extend(about | one for one in shape_records(scored, scorer, dimension))
        return dynamics, shapes

    def store(self, book: Book, result: Records) -> None:
        dynamics, shapes = result
        for model, records in ((Dynamics, dynamics), (StoryShape, shapes)):
            model.objects.filter(book=book).delete()
            bulk.insert(model, records)


def _dynamics(scored: ScoredBook, scorer: Scorer, dimension: str) -> Iterator[Record]:
    arcs = list(scored.arcs(scorer, dimension))
    for voice_arc, metrics in zip(
        arcs, all_metrics([one.arc for one in arcs], WINDOW), strict=True
    ):
        yield {
            "voice_kind": voice_arc.voice.kind,
            "speaker_id": voice_arc.voice.speaker,
            "tokens": len(voice_arc.voice.tokens),
            "coverage": voice_arc.coverage,
            "metrics": metrics,
            "curve": resample(voice_arc.arc, POINTS).round(_DECIMALS).tolist(),
        }


def shape_records(scored: ScoredBook, scorer: Scorer, dimension: str) -> Iterator[Record]:
    if shape := story_shape(values := scored.for_shapes(scorer, dimension)):
        yield {
            "coverage": float(np.mean(~np.isnan(values))),
            "curve": shape.smoothed.round(_DECIMALS).tolist(),
            "accumulated": shape.accumulated.round(_DECIMALS).tolist(),
            "shape": shape.name,
            "nearest": shape.nearest,
            "fit": round(shape.fit, _DECIMALS),
            "p": round(shape.p, _DECIMALS),
        }
