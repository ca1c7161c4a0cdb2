"""The stage that stores each voice's emotion dynamics and the story's shape, by every lexicon."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from analysis.emotion.correlations import resample
from analysis.emotion.dynamics import WINDOW, Voice, all_metrics
from analysis.emotion.shapes import SEGMENTS, story_shape
from annotations import bulk
from annotations.models import Book, Dynamics, StoryShape
from narrdb.emotion.scoring import ScoredBook, Scorer, VoiceArc, scorers
from narrdb.pipeline.memory import last_result, remembered
from narrdb.pipeline.stage import Progress, Stage

POINTS = 200  # of each stored arc
_DECIMALS = 5

Record = dict[str, Any]
Records = tuple[list[Record], list[Record]]  # of the dynamics, and of the shapes
_VoiceKey = tuple[str, int | None, bytes]  # its kind, its speaker and its tokens


class EmotionStage(Stage[Records]):
    name = "emotion"
    version = 4
    after = ("speakers",)

    def parameters(self, language: str) -> dict[str, Any]:
        lexicons = {name: one.digest or "built in" for name, one in scorers(language).items()}
        return {"lexicons": lexicons, "window": WINDOW, "segments": SEGMENTS}

    def compute(self, book: Book, progress: Progress) -> Records:
        in_use = tuple(scorers(book.language).values())
        key = last_result(book, "quotations"), in_use
        return remembered(book, self.name, key, lambda: _Measurer(book, in_use)).records(book)

    def store(self, book: Book, result: Records) -> None:
        dynamics, shapes = result
        for model, records in ((Dynamics, dynamics), (StoryShape, shapes)):
            model.objects.filter(book=book).delete()
            bulk.insert(model, records)


class _Measurer:
    """Scores a book once, and measures each voice again only when its tokens have changed."""

    def __init__(self, book: Book, in_use: Sequence[Scorer]) -> None:
        self._scored = ScoredBook(book)
        self._scales = {
            (scorer, one): {"book_id": book.pk, "lexicon": scorer.name, "dimension": one}
            for scorer in in_use
            for one in scorer.dimensions
        }
        self._shapes = [
            about | one
            for scale, about in self._scales.items()
            for one in shape_records(self._scored, *scale)
        ]
        self._measured: dict[_VoiceKey, dict[tuple[Scorer, str], Record]] = {}

    def records(self, book: Book) -> Records:
        scored = self._scored.again(book)
        keys = {one: (one.kind, one.speaker, one.tokens.tobytes()) for one in scored.voices}
        changed = [voice for voice, key in keys.items() if key not in self._measured]
        measured = {key: self._measured.get(key, {}) for key in keys.values()}
        for scale, about in self._scales.items():
            for voice, record in _dynamics(list(scored.arcs_of(changed, *scale))):
                measured[keys[voice]][scale] = about | record
        self._measured = measured
        dynamics = (own.get(scale) for scale in self._scales for own in measured.values())
        return list(filter(None, dynamics)), self._shapes


def _dynamics(arcs: Sequence[VoiceArc]) -> Iterator[tuple[Voice, Record]]:
    for voice_arc, metrics in zip(
        arcs, all_metrics([one.arc for one in arcs], WINDOW), strict=True
    ):
        yield (
            voice_arc.voice,
            {
                "voice_kind": voice_arc.voice.kind,
                "speaker_id": voice_arc.voice.speaker,
                "tokens": len(voice_arc.voice.tokens),
                "coverage": voice_arc.coverage,
                "metrics": metrics,
                "curve": resample(voice_arc.arc, POINTS).round(_DECIMALS).tolist(),
            },
        )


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
