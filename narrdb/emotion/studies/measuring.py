"""Measure every voice of every book once, for all the comparisons of the study of dynamics."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.document.arrays import Doubles
from analysis.emotion.comparisons import CONTRASTS, Mask, VoiceMeasures, asymmetries
from analysis.emotion.dynamics import (
    CHARACTER,
    MATCHED,
    METRICS,
    NARRATION,
    NOVEL,
    all_metrics,
)
from analysis.errors import UserError
from annotations.models import Book
from narrdb.emotion.scoring import VoiceArc, own_narration
from narrdb.emotion.studies import common
from narrdb.studies.kind import Findings, Question, Values

SPEAKERS = (NARRATION, CHARACTER)  # whose asymmetries are tested


@dataclass(frozen=True)
class VoiceMetrics:
    """All voices on one dimension."""

    question: Question
    rows: list[Values]
    asymmetries: Doubles  # voices x contrasts x 3

    @cached_property
    def matched(self) -> VoiceMeasures:
        columns = ("mean", *MATCHED.values())
        return self.voices(np.array([[row[c] for c in columns] for row in self.rows], dtype=float))

    def voices(self, values: Doubles) -> VoiceMeasures:
        """Return these measures, a row for each voice, with their books and authors."""
        books = self.question.books
        places = {book.slug: place for place, book in enumerate(books)}
        own = np.array([places[row["book"]] for row in self.rows], dtype=np.intp)
        return VoiceMeasures(values, own, self.question.units.codes(books)[own])

    def where(self, column: str, value: object) -> Mask:
        """Return a mask of the voices that have this value in a column."""
        return np.array([row[column] == value for row in self.rows])

    def books(self, by_book: Doubles) -> list[Book]:
        """Return the books that have a value."""
        return [self.question.books[place] for place in np.flatnonzero(~np.isnan(by_book))]

    def counted(self, chosen: Mask, by_book: Doubles, metric: str) -> Doubles:
        """Return the chosen voices' values of a metric, in the books that have a value."""
        values = self.matched.values[:, METRICS.index(metric)]
        return values[chosen & ~np.isnan(values) & ~np.isnan(by_book[self.matched.books])]


def measure(question: Question, findings: Findings) -> dict[str, VoiceMetrics]:
    """Return the voices by dimension, and report the table of them all."""
    rows: dict[str, list[Values]] = defaultdict(list)
    gaps: dict[str, list[Doubles]] = defaultdict(list)
    quiet = 0
    for scored, scorer in common.scored_books(question):
        for dimension in question["dimensions"]:
            arcs = list(scored.arcs(scorer, dimension, question["window"]))
            rows[dimension] += _rows(question, scored.book, dimension, arcs)
            gaps[dimension] += [_asymmetries(question, one) for one in arcs]
        quiet += len(scored.voices) - len(arcs)
    if not any(rows.values()):
        raise UserError(f"No voice has {question['window']} tokens; choose a smaller window.")
    found = {d: VoiceMetrics(question, own, np.array(gaps[d])) for d, own in rows.items() if own}
    tokens = question["stretch"] * question["window"]
    findings.table(
        "voices",
        f"Each voice's fourteen metrics. To compare voices, use the mean and the matched ones, "
        f"which are measured in stretches of {tokens:,} tokens.",
        (row for own in rows.values() for row in own),
    )
    if quiet:
        findings.note(f"Voices with too few words for the window, which are left out: {quiet:,}.")
    if short := sum(row["tokens"] < tokens for row in next(iter(found.values())).rows):
        findings.note(f"Voices under {tokens:,} tokens, which count for the mean only: {short:,}.")
    covered = {
        name: [row["coverage"] for row in own if row["voice_kind"] == NOVEL]
        for name, own in rows.items()
    }
    common.note_coverage(findings, question["lexicon"], covered)
    return found


def _rows(question: Question, book: Book, dimension: str, arcs: list[VoiceArc]) -> Iterator[Values]:
    measured = all_metrics([one.arc for one in arcs], question["window"], question["stretch"])
    told = {one.voice: own.voice for one in arcs if (own := own_narration(one, arcs))}
    for one, metrics in zip(arcs, measured, strict=True):
        yield {
            "book": book.slug,
            "voice": one.name,
            "voice_kind": one.voice.kind,
            "rank": one.character and one.character.rank,
            "gender": one.character and one.character.gender,
            "author_gender": book.author_gender,
            "lexicon": question["lexicon"],
            "dimension": dimension,
            "tokens": len(one.voice.tokens),
            "coverage": one.coverage,
            **metrics,
            "is_narrator": one.voice in told,
            "is_narrators_narration": one.voice in told.values(),
        }


def _asymmetries(question: Question, voice_arc: VoiceArc) -> Doubles:
    window = question["window"]
    if voice_arc.voice.kind in SPEAKERS and len(voice_arc.values) >= question["stretch"] * window:
        return asymmetries(voice_arc.values, window, question.random)
    return np.full((len(CONTRASTS), 3), np.nan)
