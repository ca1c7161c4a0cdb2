"""Import one person's labels from a CSV file: all of them, or none."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import UserError
from analysis.spans import Span, overlapping
from annotations.actions.cast import record_gender
from annotations.actions.importers import find_or_add_annotator
from annotations.actions.recording import Recorder, recording
from annotations.actions.speakers import record_speaker
from annotations.labelling.names import clean_name, find_character, find_or_add_character
from annotations.models import Book, Entity, Label, Turn
from annotations.sheets.genders import read_gender
from annotations.sheets.numbers import whole_number
from annotations.sheets.problems import Problems
from annotations.sheets.reader import Row, read_sheet

Subject = TypeVar("Subject", bound=Hashable)


@dataclass
class Imported:
    """What became of the file's rows."""

    added: int = 0
    repeated: int = 0
    """Rows that say what the user has said already, in this file or before."""
    overruled: list[int] = field(default_factory=list)
    """Lines that a later line of the file contradicts."""
    new_characters: list[str] = field(default_factory=list)


def import_labels(book: Book, data: bytes, *, user: User | str) -> Imported:
    """Label speakers and genders. A name that no user has creates an annotator."""
    rows = read_sheet(
        data,
        required=("kind", "start_char", "end_char", "value"),
        optional=("character", "book"),
    )
    with (
        transaction.atomic(),
        recording(book, find_or_add_annotator(user), "Imported labels") as recorder,
    ):
        if not book.runs.filter(stage="speakers", results__gt=0).exists():
            raise UserError(
                f"{book} has not been analysed yet; run `narrdb rerun {book.slug}` first."
            )
        return _Import(recorder).run(rows)


class _Import:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.book, self.role, self.standing = recorder.book, recorder.role, recorder.standing
        self.problems = Problems()
        self.result = Imported()

    def run(self, rows: list[Row]) -> Imported:
        cast = list(self.book.entities.values_list("pk", flat=True))
        by_kind = self._by_kind(rows)
        # Speakers come first, because a gender row may mean whoever speaks at its span.
        self._label_speakers(by_kind[Label.Kind.SPEAKER])
        self.recorder.put_in_force()
        self._label_genders(by_kind[Label.Kind.GENDER])
        self.problems.raise_if_any()
        newcomers = self.book.entities.exclude(pk__in=cast).order_by("pk")
        self.result.new_characters = [character.name for character in newcomers]
        return self.result

    def _by_kind(self, rows: list[Row]) -> dict[str, list[Row]]:
        by_kind: dict[str, list[Row]] = {Label.Kind.SPEAKER: [], Label.Kind.GENDER: []}
        other_books = set(Book.objects.exclude(pk=self.book.pk).values_list("slug", flat=True))
        for row in rows:
            with self.problems.of(row):
                kind = row["kind"].casefold()
                if kind not in by_kind:
                    raise UserError(f"kind must be speaker or gender, not {row['kind'][:40]!r}.")
                if row["book"] in other_books:
                    raise UserError(f"This row is about another book, {row['book']}.")
                by_kind[kind].append(row)
        return by_kind

    def _last_words(
        self, rows: list[Row], read: Callable[[Row], tuple[Subject, str]]
    ) -> dict[Subject, tuple[Row, str]]:
        """The last row about each thing. Storing earlier ones would add labels at every import."""
        last: dict[Subject, tuple[Row, str]] = {}
        for row in rows:
            with self.problems.of(row):
                subject, value = read(row)
                if earlier := last.pop(subject, None):
                    if earlier[1] == value:
                        self.result.repeated += 1
                    else:
                        self.result.overruled.append(earlier[0].line)
                last[subject] = row, value
        return last

    def _label_speakers(self, rows: list[Row]) -> None:
        turns = _Turns(self.book)
        known: dict[str, Entity | None] = {}

        def read(row: Row) -> tuple[Span, str]:
            span, name = self._span(row), clean_name(row["value"])
            if name not in known:
                known[name] = find_character(self.book, name)
            turn = turns.at(span)
            return turn.span if turn else span, str(known[name] or name)

        for span, (row, name) in self._last_words(rows, read).items():
            with self.problems.of(row):
                speaker = known.get(name) or find_or_add_character(self.book, name)
                known[name] = speaker
                earlier = self.standing.filter(
                    kind=Label.Kind.SPEAKER, start_char__lt=span.end, end_char__gt=span.start
                )
                if earlier.values_list("value_entity", "role").last() == (speaker.pk, self.role):
                    self.result.repeated += 1
                else:
                    record_speaker(self.recorder, span, speaker)
                    self.result.added += 1

    def _label_genders(self, rows: list[Row]) -> None:
        if not rows:
            return
        turns = _Turns(self.book)

        def read(row: Row) -> tuple[Entity, str]:
            return self._character(row, turns), read_gender(row["value"])

        for character, (_, gender) in self._last_words(rows, read).items():
            earlier = self.standing.filter(kind=Label.Kind.GENDER, entity=character)
            if earlier.values_list("value", "role").last() == (gender, self.role):
                self.result.repeated += 1
            else:
                record_gender(self.recorder, character, gender)
                self.result.added += 1

    def _span(self, row: Row) -> Span:
        span = Span(whole_number(row, "start_char"), whole_number(row, "end_char"))
        if not span.start < span.end <= self.book.length:
            raise UserError(
                f"A span must start before it ends, between 0 and {self.book.length}, "
                f"unlike {span.start} to {span.end}."
            )
        return span

    def _character(self, row: Row, turns: "_Turns") -> Entity:
        """Whose gender the row gives."""
        if name := row["character"]:
            if named := find_character(self.book, clean_name(name)):
                return named
            raise UserError(f"{self.book} has no character called {name!r}.")
        span = self._span(row)
        found = self._mentioned(span) or find_character(self.book, self.book.text[slice(*span)])
        if not found and (turn := turns.at(span)):
            found = turn.speaker
        if not found:
            raise UserError(
                "Nobody is mentioned or speaks at that span; name them in a column `character`."
            )
        return found

    def _mentioned(self, span: Span) -> Entity | None:
        """A name somewhere inside a long span does not count: it must make up most of it."""
        mentions = self.book.mentions.filter(
            start_char__lt=span.end, end_char__gt=span.start, entity__type=Entity.Type.PER
        )
        best = max(
            mentions,
            key=lambda mention: (span.overlap(mention.span), mention.start_char - mention.end_char),
            default=None,
        )
        if best and 2 * span.overlap(best.span) > span.end - span.start:
            return best.entity
        return None


class _Turns:
    """A book's turns, read once for the whole file."""

    def __init__(self, book: Book) -> None:
        self._turns = list(book.turns.prefetch_related("quotations"))
        self._spans = [turn.span for turn in self._turns]

    def at(self, span: Span) -> Turn | None:
        """The turn whose speech the span overlaps most."""
        return max(
            (self._turns[index] for index in overlapping(self._spans, span)),
            key=lambda turn: sum(span.overlap(part.span) for part in turn.quotations.all()),
            default=None,
        )
