"""Store many statements as one edit, in a few queries, leaving out what is said already."""

import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from itertools import product

from django.utils import timezone

from analysis.errors import UserError
from annotations.exchange.drafts import Drafter
from annotations.in_force.visibility import covering_assignment, open_assignments
from annotations.labelling.portable import CharacterMatcher, PortableLabel
from annotations.labelling.recording import Recorder, put_in_force
from annotations.models import Assignment, Book, Label, Source
from annotations.permissions import find_or_add_annotator
from annotations.sheets.reader import Problems


def require_analysed(book: Book) -> None:
    """A book whose language has no models is never analysed, and is as ready as it gets."""
    if book.has_models and not book.runs.filter(stage="speakers", results__gt=0).exists():
        raise UserError(f"{book} has not been analysed yet; run `narrdb rerun {book.slug}` first.")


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

    def sign(self, label: Label, said: PortableLabel) -> None:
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
            current = covering_assignment(self._assignments(label.user), span)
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


Kind = Label.Kind

# A speaker's turn may be one that the file marks, and a gender may be that of whoever speaks.
_ROUNDS = (set(Kind) - {Kind.SPEAKER, Kind.GENDER}, {Kind.SPEAKER}, {Kind.GENDER})
_ROWS_AT_ONCE = 1000  # about 300 kB of SQL


@dataclass
class ImportedLabels:
    """What became of the statements."""

    added: int = 0
    repeated: int = 0
    """Those that say what their author has said already, in this file or before."""
    past: int = 0
    """Those that were undone, or that their author has replaced since."""
    left_to_curators: int = 0
    """Those that the importer may not store, since they are other people's or a curator's."""
    overruled: list[int] = field(default_factory=list)
    """Lines that a later line of the file contradicts."""
    new_characters: list[str] = field(default_factory=list)


def store_labels(
    recorder: Recorder,
    statements: Sequence[PortableLabel],
    *,
    is_trusted: bool,
    problems: Problems | None = None,
) -> ImportedLabels:
    """Statements come oldest first. Any problem, or any in `problems` already, is raised."""
    identities = (one for said in statements for one in said.identities.values())
    characters = CharacterMatcher(recorder.book, identities)
    run = _Replay(recorder, Signer(recorder, is_trusted=is_trusted), problems or Problems())
    for kinds, is_replaced in product(_ROUNDS, (True, False)):
        chosen = [one for one in statements if one.kind in kinds and one.is_replaced == is_replaced]
        if chosen:
            run.store(chosen, Drafter(recorder.book, characters))
            characters.forget_names()
    run.problems.raise_if_any()
    run.result.new_characters = characters.newcomers()
    return run.result


class _Replay:
    def __init__(self, recorder: Recorder, signer: Signer, problems: Problems) -> None:
        self.recorder, self.signer, self.problems = recorder, signer, problems
        self.stored = _Stored(recorder.book)
        self.result = ImportedLabels()

    def store(self, statements: list[PortableLabel], drafter: Drafter) -> None:
        labels: list[Label] = []
        for said, label in self._last_words(statements, drafter, labels):
            with self.problems.of(said):
                if self._is_news(said, label):
                    if said.is_blind:
                        self.signer.keep_blind(label)
                    elif said.made_blind:
                        self.signer.mark_made_blind(label)
                    label.supersedes = self.stored.rival(label)
                    labels.append(label)
                    self.result.added += 1
        if labels:
            for label in labels:
                label.edit = self.recorder.edit
            Label.objects.bulk_create(labels, batch_size=_ROWS_AT_ONCE)
            put_in_force(self.recorder.book, labels)
            if statements[0].is_replaced:
                # The statements that come next supersede these.
                self.stored = _Stored(self.recorder.book)

    def _last_words(
        self, statements: list[PortableLabel], drafter: Drafter, marks: list[Label]
    ) -> list[tuple[PortableLabel, Label]]:
        """Each person's last on each thing. Earlier ones would be added at every import."""
        last: dict[Hashable, tuple[PortableLabel, Label]] = {}
        for said in statements:
            with self.problems.of(said):
                drafts = drafter.draft(said)
                if not drafts:
                    self.result.repeated += 1
                    continue
                for draft in drafts:
                    self.signer.sign(draft, said)
                label = drafts.pop()
                marks += drafts
                piles_up = label.kind == Kind.QUOTATION
                key = (_matter(label), said.is_blind, piles_up and (_says(label), said.created))
                if earlier := last.pop(key, None):
                    if _says(earlier[1]) == _says(label):
                        self.result.repeated += 1
                    else:
                        self.result.overruled.append(earlier[0].line)
                last[key] = said, label
        return list(last.values())

    def _is_news(self, said: PortableLabel, label: Label) -> bool:
        history = self.stored.history[_matter(label)]
        twins = [one for one in history if _says(one) == _says(label) and not one.withdraws]
        if label.kind == Kind.QUOTATION:
            is_repeated = any(said.created in (None, one.created) for one in twins)
        elif said.created and any(
            one.created > said.created and bool(one.hidden_by) == said.is_blind for one in history
        ):
            self.result.past += 1
            return False
        else:
            # A blind label that awaits its assignment is no repeat of a public one.
            rival = self.stored.rival(label) if bool(label.hidden_by) == said.is_blind else None
            is_repeated = rival in twins or any(
                one.created == said.created and one.pk in self.stored.standing for one in twins
            )
        self.result.repeated += is_repeated
        return not is_repeated


class _Stored:
    """The book's labels from before the import, but for those undone."""

    def __init__(self, book: Book) -> None:
        self.standing = set(book.labels.standing().values_list("pk", flat=True))
        self.history: dict[Hashable, list[Label]] = defaultdict(list)
        kept = book.labels.filter(edit__undone_by__isnull=True).select_related("assignment")
        for label in kept.order_by("pk"):
            self.history[_matter(label)].append(label)

    def rival(self, label: Label) -> Label | None:
        """The one that it would supersede. A blind label must not displace a public one."""
        if label.kind == Kind.QUOTATION:
            return None
        standing = [one for one in self.history[_matter(label)] if one.pk in self.standing]
        return next((one for one in standing[::-1] if one.hidden_by == label.hidden_by), None)


def _matter(label: Label) -> Hashable:
    return label.user_id, label.kind, label.subject, label.start_char, label.end_char


def _says(label: Label) -> Hashable:
    details = {} if label.kind == Kind.SPEAKER else label.details
    value = label.value_entity_id or label.value
    return value, label.role, label.speech, json.dumps(details, sort_keys=True)
