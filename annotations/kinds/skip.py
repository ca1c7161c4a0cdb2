"""That a span is no part of the story, and why; or that it is. Only a curator may say so."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from analysis.document.spans import Span, trim
from analysis.errors import UserError
from analysis.readers.document import SKIP_REASONS
from annotations.in_force.skips import STORY, apply_skips
from annotations.labelling.api_forms import OnSpan
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import recording
from annotations.models import Book, Label, Skip
from annotations.permissions import require

VALUES = (*SKIP_REASONS, STORY)


def label_skip(book: Book, span: Span, value: str, *, user: User) -> Label:
    """Skip the span for a reason or, if the value is "story", have all of it read."""
    require(user, "curate")
    with recording(book, user) as recorder:
        check_span(book, span)
        span, value = _trimmed(book, span), _read_value(value)
        if not span.overlap(book.body):
            raise UserError("That span is outside the body, so it is not read anyway.")
        words = quote_briefly(book.text[slice(*span)])
        if value == STORY:
            recorder.describe(f"Marked {words} as part of the story")
        recorder.describe(f"Skipped {words} ({_in_words(value)})")
        label = recorder.on_span(Label.Kind.SKIP, span, value=value)
        recorder.put_in_force()
        if not book.words:
            raise UserError("That would leave nothing of the body to read.")
        return label


class SkipLabel(OnSpan):
    """As a curator, skip the span for a reason, or have it read as `story` again."""

    kind = serializers.ChoiceField(["skip"])
    value = serializers.ChoiceField(VALUES)

    def record(self, **given: Any) -> Label:
        return label_skip(self.labelled_book, self.span, given["value"], user=self.user)


class SkipKind(LabelKind):
    name = Label.Kind.SKIP
    is_judgement = False
    has_span = True
    is_for_curators = True
    # Before the labels on speech, which are matched to the turns that it leaves.
    import_round = -1
    api_forms = (SkipLabel,)
    tie_question = None

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        return [self.new(_trimmed(target.book, target.span(said)), value=_read_value(said.value))]

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_skips(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        in_force = [(row.span, row.reason) for row in _skips_in(current.book, label.span)]
        return in_force == ([] if label.value == STORY else [(label.span, label.value)])

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        if not (rows := _skips_in(current.book, label.span)):
            return f"{current.quote(label)} is read as part of the story."
        reasons = ", ".join(dict.fromkeys(_in_words(row.reason) for row in rows))
        extent = "skipped" if rows[0].span.covers(label.span) else "partly skipped"
        return f"{current.quote(label)} is {extent} ({reasons})."


KIND = SkipKind()


def _read_value(given: str) -> str:
    if (value := "_".join(given.lower().split())) not in VALUES:
        raise UserError(f"A skip's value is one of {', '.join(VALUES)}, not {given[:40]!r}.")
    return value


def _in_words(reason: str) -> str:
    return reason.replace("_", " ")


def _trimmed(book: Book, span: Span) -> Span:
    span = trim(book.text, span)
    if span.start == span.end:
        raise UserError("That span holds only white space.")
    return span


def _skips_in(book: Book, span: Span) -> list[Skip]:
    return list(book.skips.filter(start_char__lt=span.end, end_char__gt=span.start))
