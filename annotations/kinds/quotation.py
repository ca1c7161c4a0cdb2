"""Where the speech is: add, move, remove and split quotations."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.utils.text import get_text_list
from rest_framework import serializers

from analysis.document.spans import Span, trim
from analysis.errors import UserError
from annotations.in_force.speakers import apply_speakers
from annotations.in_force.turns import apply_turns
from annotations.labelling.api_forms import Offset, OnSpan
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, recording
from annotations.models import Assignment, Book, Label, Quotation, Source

_ONLY_MARKS = re.compile(r"""[\s"'“”‘’«»„]*""")
_CLOSING_MARK = re.compile(r"""(["”“»]|[-—.,;:!?…]['’])$""")


def add_quotation(book: Book, span: Span, *, user: User) -> Label:
    """Mark speech that was missed, as a turn of its own."""
    with recording(book, user) as recorder:
        span = _free_span(book, span)
        recorder.describe(f"Marked {quote_briefly(book.text[span.start : span.end])} as speech")
        return record_speech(recorder, span, [span])


def move_quotation(book: Book, old: Span, new: Span, *, user: User) -> Label:
    """Move the ends of the quotation that `old` overlaps most. It stays in its turn."""
    with recording(book, user) as recorder:
        quotation, others = _quotation_at(book, old)
        new = _free_span(book, new, but=quotation)
        speech = sorted([*others, new])
        whole = Span(speech[0].start, speech[-1].end)
        between = book.quotations.filter(start_char__lt=whole.end, end_char__gt=whole.start)
        if not new.overlap(quotation.span) or between.exclude(turn=quotation.turn_id).exists():
            raise UserError("The new span must overlap the old one, and pass over no other turn.")
        recorder.describe(f"Moved the ends of {quote_briefly(quotation.text)}")
        turn = quotation.turn.span
        region = Span(min(turn.start, new.start), max(turn.end, new.end))
        return record_speech(recorder, region, speech)


def remove_quotation(book: Book, span: Span, *, user: User) -> Label:
    """Say that the quotation which `span` overlaps most is no speech."""
    with recording(book, user) as recorder:
        quotation, others = _quotation_at(book, span)
        recorder.describe(f"Removed the quotation {quote_briefly(quotation.text)}")
        return record_speech(recorder, quotation.turn.span, others)


def split_turn(book: Book, span: Span, *, user: User) -> Label:
    """Say that a new turn starts with the quotation which `span` overlaps most."""
    with recording(book, user) as recorder:
        quotation, others = _quotation_at(book, span)
        if not others or quotation.span < others[0]:
            raise UserError("That quotation starts a turn already.")
        recorder.describe(f"Started a new turn at {quote_briefly(quotation.text)}")
        speech = [quotation.span, *(other for other in others if other > quotation.span)]
        return record_speech(recorder, Span(speech[0].start, speech[-1].end), speech)


def record_speech(
    recorder: Recorder, region: Span, speech: Sequence[Span], assignment: Assignment | None = None
) -> Label:
    """Say that `speech` is all the speech in the region, and one turn. Such labels pile up."""
    label = recorder.add(
        Label.Kind.QUOTATION,
        start_char=region.start,
        end_char=region.end,
        stretches=list(map(list, speech)),
        assignment=assignment,
    )
    if recorder.role != Source.CURATOR:
        _refuse_if_overruled(recorder, label)
    return label


def without_marks(text: str, span: Span) -> Span:
    """Return the span less white space and quotation marks at its ends.

    A single mark may be an apostrophe, as in 'Tis or goin'. It goes only if it follows punctuation,
    or has a partner at the other end.
    """
    start, end = trim(text, span)
    words = text[start:end]
    is_paired = words.startswith(("'", "‘")) and words.endswith(("'", "’"))
    opens = is_paired or words.startswith(('"', "“", "‘", "«", "„"))
    closes = is_paired or _CLOSING_MARK.search(words[-2:]) is not None
    return trim(text, Span(start + opens, max(start + opens, end - closes)))


class QuotationLabel(OnSpan):
    """Add the span as speech; or move, remove or start a new turn at the quotation there."""

    kind = serializers.ChoiceField(["quotation"])
    value = serializers.ChoiceField(["add", "move", "remove", "split"])
    new_start_char = Offset(required=False, help_text="For `move` only.")
    new_end_char = Offset(required=False, help_text="For `move` only.")

    def record(self, **given: Any) -> Label:
        ends = [given[name] for name in ("new_start_char", "new_end_char") if name in given]
        if len(ends) != (2 if given["value"] == "move" else 0):
            raise UserError("Give new_start_char and new_end_char for a move, and only then.")
        if ends:
            return move_quotation(self.labelled_book, self.span, Span(*ends), user=self.user)
        actions = {
            "add": add_quotation,
            "remove": remove_quotation,
            "split": split_turn,
        }
        return actions[given["value"]](self.labelled_book, self.span, user=self.user)


class QuotationKind(LabelKind):
    name = Label.Kind.QUOTATION
    is_judgement = False
    has_span = True
    accumulates = True
    api_forms = (QuotationLabel,)
    tie_question = None

    def draft(self, said: PortableLabel, target: ImportTarget) -> list[Label]:
        return [self.new(target.span(said), stretches=list(map(list, said.stretches)))]

    def read_stretches(self, span: Span, given: tuple[Span, ...] | None) -> tuple[Span, ...]:
        """A row without stretches marks its whole span as speech."""
        if given is None:
            return (span,)
        if not are_in_order(given) or not all(map(span.covers, given)):
            raise UserError("stretches must be in order, and between start_char and end_char.")
        return given

    def put_in_force(self, book: Book, within: Span | None) -> None:
        apply_turns(book)
        apply_speakers(book)

    def holds(self, label: Label, current: CurrentValues) -> bool:
        return _is_in_force(current.book, label)

    def describe_current(self, label: Label, current: CurrentValues) -> str:
        start, end = label.span
        quotations = list(current.book.quotations.filter(start_char__lt=end, end_char__gt=start))
        if not quotations:
            return f"{current.quote(label)} is not marked as speech."
        turns = len({one.turn_id for one in quotations})
        speech = get_text_list([quote_briefly(one.text) for one in quotations], "and")
        return f"The speech there is {speech}, in {turns} turn{'s' if turns > 1 else ''}."


KIND = QuotationKind()


def are_in_order(stretches: Sequence[Span]) -> bool:
    """Return whether each stretch ends before the next one starts."""
    return all(first.end <= second.start for first, second in pairwise(stretches))


def _refuse_if_overruled(recorder: Recorder, label: Label) -> None:
    book, region = recorder.book, label.span
    marks = book.labels.counted().filter(kind=Label.Kind.QUOTATION, role=Source.CURATOR)
    if (mark := marks.overlapping(region).last()) is None:
        return
    recorder.put_in_force()
    if not _is_in_force(book, label):
        raise UserError(
            f"The curator {mark.user} has marked the speech here, which overrules that change; "
            "ask a curator to make it."
        )


def _free_span(book: Book, span: Span, *, but: Quotation | None = None) -> Span:
    """The span without white space or quotation marks at its ends, if it can be speech."""
    check_span(book, span)
    span = without_marks(book.text, span)
    if _ONLY_MARKS.fullmatch(book.text, *span):
        raise UserError("That span holds no words.")
    if not book.body.covers(span):
        raise UserError("That span is outside the body; move the body's ends first.")
    if not book.words_in(span).strip():
        raise UserError("That span is skipped; a curator can mark it as part of the story.")
    others = book.quotations.filter(start_char__lt=span.end, end_char__gt=span.start)
    if clash := (others.exclude(pk=but.pk) if but else others).first():
        raise UserError(
            f"That overlaps the quotation {quote_briefly(clash.text)}; move or remove it."
        )
    return span


def _quotation_at(book: Book, span: Span) -> tuple[Quotation, list[Span]]:
    """It and the other stretches of its turn."""
    check_span(book, span)
    near = book.quotations.filter(start_char__lt=span.end, end_char__gt=span.start)
    quotation = max(near, key=lambda one: span.overlap(one.span), default=None)
    if quotation is None:
        raise UserError("There is no quotation at that place; reload the page.")
    return quotation, [one.span for one in quotation.turn.quotations.all() if one != quotation]


def _is_in_force(book: Book, label: Label) -> bool:
    turns = book.turns.filter(start_char__lt=label.span.end, end_char__gt=label.span.start)
    in_force = [tuple(one.span for one in turn.quotations.all()) for turn in turns]
    return in_force == ([label.speech] if label.speech else [])
