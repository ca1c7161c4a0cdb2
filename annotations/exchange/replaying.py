"""Store many statements as one edit, in a few queries, leaving out what is said already."""

import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import product

from annotations.actions.recording import Recorder
from annotations.exchange.authorship import Signer
from annotations.exchange.characters import Characters
from annotations.exchange.drafts import Drafter
from annotations.exchange.statements import Statement
from annotations.labelling.in_force import put_in_force
from annotations.models import Book, Label
from annotations.sheets.problems import Problems

Kind = Label.Kind

# A speaker's turn may be one that the file marks, and a gender may be that of whoever speaks.
_ROUNDS = (set(Kind) - {Kind.SPEAKER, Kind.GENDER}, {Kind.SPEAKER}, {Kind.GENDER})
_ROWS_AT_ONCE = 1000  # about 300 kB of SQL


@dataclass
class Imported:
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


def replay(
    recorder: Recorder,
    statements: Sequence[Statement],
    *,
    is_trusted: bool,
    problems: Problems | None = None,
) -> Imported:
    """Statements come oldest first. Any problem, or any in `problems` already, is raised."""
    identities = (one for said in statements for one in said.identities.values())
    characters = Characters(recorder.book, identities)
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
        self.result = Imported()

    def store(self, statements: list[Statement], drafter: Drafter) -> None:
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
        self, statements: list[Statement], drafter: Drafter, marks: list[Label]
    ) -> list[tuple[Statement, Label]]:
        """Each person's last on each thing. Earlier ones would be added at every import."""
        last: dict[Hashable, tuple[Statement, Label]] = {}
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

    def _is_news(self, said: Statement, label: Label) -> bool:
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
