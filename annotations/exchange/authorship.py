"""Give imported labels their author, role, time and assignment."""

from datetime import datetime
from functools import cache

from django.utils import timezone

from analysis.errors import UserError
from annotations.actions.importers import find_or_add_annotator
from annotations.actions.recording import Recorder, covering, open_assignments
from annotations.exchange.statements import Statement
from annotations.models import Assignment, Label, Source

# Nobody is enrolled in it, or their next labels would be blind too.
_HOLDING = "Imported blind labels"


class Signer:
    """`is_trusted` is for a curator or the command line, who may open a blind assignment."""

    def __init__(self, recorder: Recorder, *, is_trusted: bool) -> None:
        self._recorder, self._is_trusted = recorder, is_trusted
        self._user = cache(find_or_add_annotator)
        self._assignments = cache(lambda user: open_assignments(recorder.book, user))
        held = recorder.book.assignments.filter(title=_HOLDING, annotators=None)
        self._holding = next((one for one in held if one.hides), None)
        self._closed = next((one for one in held if one.is_blind and one.closed), None)

    def sign(self, label: Label, said: Statement) -> None:
        recorder = self._recorder
        label.book = recorder.book
        label.user = self._user(said.author) if said.author else recorder.user
        curates = label.user.has_perm("annotations.curate")
        label.role = said.role or (Source.CURATOR if curates else Source.ANNOTATOR)
        if said.kind == Label.Kind.CONCEPT and label.role != Source.CURATOR:
            raise UserError(
                f"Only a curator's label of a concept counts, and {label.user} is none."
            )
        if said.created:
            label.created = said.created
        if said.kind in Label.JUDGEMENTS or said.is_blind:
            span = None if label.start_char is None else label.span
            current = covering(self._assignments(label.user), span)
            # A label made earlier was no part of the work that its author has been given since.
            if current and (current.is_blind if said.is_blind else not said.created):
                label.assignment = current
            elif said.is_blind:
                label.assignment = self._holding

    def keep_blind(self, label: Label) -> None:
        """Hide a label that was blind where it came from, if no assignment here does yet."""
        if label.assignment is None:
            label.assignment = self._holding = self._holding or self._new_holding(None)

    def mark_made_blind(self, label: Label) -> None:
        """Put a label of a closed blind assignment in one here too, for agreement to count it."""
        if label.assignment is None:
            label.assignment = self._closed = self._closed or self._new_holding(timezone.now())

    def _new_holding(self, closed: datetime | None) -> Assignment:
        if not self._is_trusted:
            raise UserError("This label is blind; ask a curator to import it.")
        book = self._recorder.book
        return book.assignments.create(
            title=_HOLDING,
            start_char=book.body_start,
            end_char=book.body_end,
            is_blind=True,
            curator=self._recorder.user,
            closed=closed,
        )
