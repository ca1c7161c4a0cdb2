"""Where the speech is: add, move, remove and split quotations, and say of what kind a turn is.

A label has all of its turn's speech, with that of the turns inside it, and the turn's depth. So it
says the same however those inner turns change.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.text import get_text_list
from rest_framework import serializers

from analysis.document.spans import Span, hull, trim
from analysis.document.turns import SPEECH, TURN_KINDS
from analysis.document.turns import Turn as Speech
from analysis.errors import UserError
from analysis.quotations.cues import LETTER_OR_DIGIT
from analysis.quotations.nesting import uncut
from annotations.in_force.speakers import apply_speakers
from annotations.in_force.turns import apply_turns
from annotations.labelling.api_forms import Offset, OnSpan
from annotations.labelling.kind import CurrentValues, LabelKind, check_span, quote_briefly
from annotations.labelling.portable import ImportTarget, PortableLabel
from annotations.labelling.recording import Recorder, recording
from annotations.lookups import quotations_of, speech_at, turns_in
from annotations.models import Assignment, Book, Label, Quotation, Source, Turn

_QUOTED = 5  # stretches that a sentence names: a tale has hundreds
_DEEPEST = 100  # far beyond any book's tales
_ONLY_MARKS = re.compile(r"""[\s"'“”‘’«»„]*""")
_CLOSING_MARK = re.compile(r"""(["”“»]|[-—.,;:!?…]['’])$""")


def add_quotation(book: Book, span: Span, *, user: User) -> Label:
    """Mark speech that was missed, as a turn of its own. Within a turn, it is inner speech."""
    with recording(book, user) as recorder:
        span = _spoken_span(book, span)
        words = quote_briefly(book.text[span.start : span.end])
        if not (around := list(_quotations_in(book, span))):
            recorder.describe(f"Marked {words} as speech")
            return record_speech(recorder, span, [span])
        holder, speech = around[0].turn, [trim(book.text, one.span.clipped(span)) for one in around]
        pauses = _without(book.masked, [span], [one.span for one in around])
        is_all = span == around[0].span or (len(speech) > 1 and span == holder.span)
        if pauses or is_all or any(one.turn_id != holder.pk for one in around):
            raise _overlap_error(max(around, key=lambda one: one.turn.depth))
        recorder.describe(f"Marked {words} as inner speech")
        return record_speech(recorder, hull(speech), speech, depth=holder.depth + 1)


def move_quotation(book: Book, old: Span, new: Span, *, user: User) -> Label:
    """Move the ends of the quotation that `old` overlaps most. It stays in its turn."""
    with recording(book, user) as recorder:
        quotation, new = _quotation_at(book, old), _spoken_span(book, new)
        turn = quotation.turn
        rivals = _quotations_in(book, new).exclude(turn__position__in=turn.holders)
        if clash := rivals.exclude(pk=quotation.pk).first():
            raise _overlap_error(clash)
        speech = sorted(
            [*_without(book.masked, whole_speech(book, turn), [quotation.span, new]), new]
        )
        region = hull([turn.span, new])
        near = [one for one in turns_in(book, region) if one.depth <= turn.depth and one != turn]
        is_held = all(one.position in turn.holders and one.span.covers(region) for one in near)
        if (
            not new.overlap(quotation.span)
            or not is_held
            or any(one.span == region for one in near)
        ):
            raise UserError(
                "The new span must overlap the old one, pass over no other turn, and stay inside "
                "any turn that holds it."
            )
        recorder.describe(f"Moved the ends of {quote_briefly(quotation.text)}")
        return record_speech(recorder, region, speech, depth=turn.depth)


def remove_quotation(book: Book, span: Span, *, user: User) -> Label:
    """Say that the quotation which `span` overlaps most is no speech.

    The words of inner speech go back to the turn that holds it.
    """
    with recording(book, user) as recorder:
        quotation = _quotation_at(book, span)
        turn, speech = quotation.turn, []
        if turn.quotations.count() > 1:
            speech = _without(book.masked, whole_speech(book, turn), [quotation.span])
        recorder.describe(f"Removed the quotation {quote_briefly(quotation.text)}")
        return record_speech(recorder, turn.span, speech, depth=turn.depth)


def split_turn(book: Book, span: Span, *, user: User) -> Label:
    """Say that a new turn starts with the quotation which `span` overlaps most."""
    with recording(book, user) as recorder:
        quotation = _quotation_at(book, span)
        turn, start = quotation.turn, quotation.start_char
        if quotation == turn.quotations.first():
            raise UserError("That quotation starts a turn already.")
        if any(one.depth > turn.depth for one in turns_in(book, quotation.span)):
            raise UserError(
                "That would part the speech on either side of it; choose another place."
            )
        recorder.describe(f"Started a new turn at {quote_briefly(quotation.text)}")
        speech = _without(book.masked, whole_speech(book, turn), [Span(0, start)])
        return record_speech(recorder, hull(speech), speech, depth=turn.depth)


def label_turn_kind(book: Book, span: Span, kind: str, *, user: User) -> Label:
    """Say that the turn which `span` overlaps most is speech, a tale or a letter."""
    with recording(book, user) as recorder:
        check_span(book, span)
        turn, quotations = speech_at(book, span)
        if kind not in TURN_KINDS:
            raise UserError(f"A turn's kind is one of {', '.join(TURN_KINDS)}.")
        if turn is None:
            raise UserError("There is no quotation at that place; reload the page.")
        recorder.describe(f"Marked {quote_briefly(quotations[0].text)} as: {kind}")
        speech = whole_speech(book, turn)
        return record_speech(recorder, turn.span, speech, depth=turn.depth, kind=kind)


def record_speech(
    recorder: Recorder,
    region: Span,
    speech: Sequence[Span],
    assignment: Assignment | None = None,
    *,
    depth: int = 0,
    kind: str = "",
) -> Label:
    """Say that `speech` is all the speech in the region, and one turn. Such labels pile up."""
    label = recorder.add(
        Label.Kind.QUOTATION,
        start_char=region.start,
        end_char=region.end,
        stretches=list(map(list, speech)),
        value=kind,
        details=depth_details(depth),
        assignment=assignment,
    )
    if recorder.role != Source.CURATOR:
        _refuse_if_overruled(recorder, label)
    return label


def whole_speech(book: Book, turn: Turn) -> list[Span]:
    """Return the turn's stretches as they would be if it held no other turns."""
    inner = [one for one in turns_in(book, turn.span) if turn.position in one.holders]
    quotations = quotations_of([turn, *inner])
    own = tuple(one.span for one in quotations.pop(turn.pk, ()))
    if not inner:
        return list(own)
    held = (one.span for each in quotations.values() for one in each)
    speech = list(uncut(book.masked, Speech(own, frame=turn.span), held).stretches)
    speech[0] = speech[0]._replace(start=turn.start_char)
    speech[-1] = speech[-1]._replace(end=turn.end_char)
    return speech


def depth_details(depth: object) -> dict[str, Any]:
    """Return the details of a label on a turn of this depth, which may come from a sheet."""
    if type(depth) is not int or not 0 <= depth <= _DEEPEST:
        raise UserError(f"A depth is a whole number from 0 to {_DEEPEST}.")
    return {"depth": depth} if depth else {}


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
    """Add the span as speech; or move, remove or start a new turn at the quotation there.

    Speech that is added within a turn is inner speech. `speech`, `tale` and `letter` set the kind
    of the turn there.
    """

    kind = serializers.ChoiceField(["quotation"])
    value = serializers.ChoiceField(["add", "move", "remove", "split", *TURN_KINDS])
    new_start_char = Offset(required=False, help_text="For `move` only.")
    new_end_char = Offset(required=False, help_text="For `move` only.")

    def record(self, **given: Any) -> Label:
        ends = [given[name] for name in ("new_start_char", "new_end_char") if name in given]
        if len(ends) != (2 if given["value"] == "move" else 0):
            raise UserError("Give new_start_char and new_end_char for a move, and only then.")
        if ends:
            return move_quotation(self.labelled_book, self.span, Span(*ends), user=self.user)
        if given["value"] in TURN_KINDS:
            return label_turn_kind(self.labelled_book, self.span, given["value"], user=self.user)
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
        """An exported row has its depth. That of one written by hand follows from its place."""
        span, value = target.span(said), said.value.casefold()
        speech = () if value == "remove" else said.stretches
        kind, depth = value if value in TURN_KINDS else "", said.details.get("depth", 0)
        if not said.author and "depth" not in said.details:
            if kind and speech == (span,) and (turn := speech_at(target.book, span)[0]):
                span, speech, depth = turn.span, tuple(whole_speech(target.book, turn)), turn.depth
            else:
                depth = _depth_at(span, target, is_inner=value in ("add", "remove"))
        stretches, details = list(map(list, speech)), depth_details(depth)
        return [self.new(span, stretches=stretches, value=kind, details=details)]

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
        turns = _turns_marked(current.book, label)
        if not turns:
            return f"{current.quote(label)} is not marked as {'inner ' * bool(label.depth)}speech."
        quotations = _quotations_in(current.book, label.span).filter(turn__in=turns)
        words = [quote_briefly(one.text) for one in quotations]
        speech = get_text_list([*words[:_QUOTED], *["more"] * (len(words) > _QUOTED)], "and")
        whole = f"{len(turns)} turn{'s' * (len(turns) > 1)}"
        if len(turns) == 1 and turns[0].kind != SPEECH:
            whole = f"a {turns[0].kind}"
        return f"The speech there is {speech}, in {whole}."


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


def _spoken_span(book: Book, span: Span) -> Span:
    """The span without white space or quotation marks at its ends, if it can be speech."""
    check_span(book, span)
    span = without_marks(book.text, span)
    if _ONLY_MARKS.fullmatch(book.text, *span):
        raise UserError("That span holds no words.")
    if not book.body.covers(span):
        raise UserError("That span is outside the body; move the body's ends first.")
    if not book.words_in(span).strip():
        raise UserError("That span is skipped; a curator can mark it as part of the story.")
    return span


def _overlap_error(clash: Quotation) -> UserError:
    return UserError(f"That overlaps the quotation {quote_briefly(clash.text)}; move or remove it.")


def _quotations_in(book: Book, span: Span) -> QuerySet[Quotation]:
    near = book.quotations.filter(start_char__lt=span.end, end_char__gt=span.start)
    return near.select_related("turn")


def _quotation_at(book: Book, span: Span) -> Quotation:
    check_span(book, span)
    quotation = max(
        _quotations_in(book, span), key=lambda one: span.overlap(one.span), default=None
    )
    if quotation is None:
        raise UserError("There is no quotation at that place; reload the page.")
    return quotation


def _without(text: str, speech: Sequence[Span], cuts: Sequence[Span]) -> list[Span]:
    """The stretches less the cuts, and less whatever a cut leaves that has no words."""
    for cut in cuts:
        left = [one for one in speech if not one.overlap(cut)]
        for start, end in (one for one in speech if one.overlap(cut)):
            ends = (Span(start, cut.start), Span(cut.end, end))
            left += [trim(text, one) for one in ends if LETTER_OR_DIGIT.search(text, *one)]
        speech = sorted(left)
    return list(speech)


def _depth_at(span: Span, target: ImportTarget, *, is_inner: bool) -> int:
    """How many turns hold a span. Ordinary speech does only if it holds a turn there already."""
    turns = target.turns.touching(span)
    holders = [
        turn.depth + 1
        for turn in turns
        if turn.span.covers(span) and turn.span != span
        if any(other.depth > turn.depth for other in turns)
        or ((is_inner or turn.kind != SPEECH) and any(map(span.overlap, turn.stretches)))
    ]
    return max(holders, default=0)


def _turns_marked(book: Book, label: Label) -> list[Turn]:
    return [turn for turn in turns_in(book, label.span) if turn.depth == label.depth]


def _is_in_force(book: Book, label: Label) -> bool:
    """A tale's stretches are cut anew round its inner turns, so only its own words are compared."""
    turns = _turns_marked(book, label)
    if len(turns) != 1 or not label.speech:
        return not turns and not label.speech
    speech = whole_speech(book, turns[0])
    differs = _without(book.masked, speech, label.speech) or _without(
        book.masked, label.speech, speech
    )
    return label.value in ("", turns[0].kind) and not differs
