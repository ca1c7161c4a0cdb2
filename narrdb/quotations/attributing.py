"""Attribute a stored book's speech, reading again only as much as its new labels call for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from analysis import pipeline
from analysis.document.characters import Attribution, Constraints, IdentityQuestion, KnownCharacter
from analysis.document.evidence import Evidence
from analysis.document.scenes import Scene
from analysis.mentions.corrections import with_corrections
from analysis.readers.document import PROSE
from analysis.readers.works import works_of
from analysis.speakers.state import AttributionState, turns_with_aliases
from analysis.speakers.tales import attribute_speakers
from annotations.in_force.mentions import mention_corrections
from annotations.locks import locked
from annotations.models import Book
from narrdb.pipeline.memory import remembered, remembered_evidence
from narrdb.pipeline.models import models
from narrdb.pipeline.segments import sections_of
from narrdb.quotations import recent_labels
from narrdb.quotations.dialogue import labelled_dialogue
from narrdb.quotations.identities import match_characters


class Found(NamedTuple):
    attribution: Attribution
    questions: list[IdentityQuestion]  # about the cast
    scenes: list[Scene]


class Attributor:
    """A book's turns, evidence and labels at one moment, and the attribution that they give."""

    def __init__(self, book: Book) -> None:
        self._book, self._models, self._history = book, models(book.language), None
        with locked(book):
            self.turns, self.constraints = labelled_dialogue(book)
            self.sections, self._corrections = sections_of(book), mention_corrections(book)
            is_novel = book.form == PROSE and len(works_of(self.sections, book.body)) == 1
            if is_novel and len(self.turns) >= recent_labels.FEWEST_TURNS:
                given = self.constraints.speakers
                self._history = recent_labels.LabelHistory.of(book, self.turns, given)
        self._speech = list(self.turns.values())

    @cached_property
    def evidence(self) -> Evidence:
        """With the mentions that people added, removed and retyped."""
        return with_corrections(remembered_evidence(self._book), self._corrections)

    def attribute(self) -> Found:
        if self._history and (found := self._from_settled(self._history)):
            return found
        given = self.evidence, self._speech, self.constraints
        attribution = pipeline.attribute_book(*given, self._models, self.sections, self._book.form)
        return self._found(attribution, self.constraints)

    def scenes(
        self,
        attribution: Attribution,
        speakers: Mapping[int, int | None] | None = None,
        cut_as: Sequence[Scene] = (),
    ) -> list[Scene]:
        """See `analysis.pipeline.find_scenes`."""
        given = self.evidence, self._speech, attribution, self.constraints, self.sections
        return pipeline.find_scenes(*given, self._book.form, speakers, cut_as)

    def _from_settled(self, history: recent_labels.LabelHistory) -> Found | None:
        """None if a recent label names somebody whom the settled ones leave out of the cast."""
        book, read = self._book, (self._corrections, self._speech)
        tagged = remembered(book, "tags", read, lambda: turns_with_aliases(self.evidence, read[1]))
        constraints, recent = history.split(self.constraints, self._speech, tagged)
        weights = self._models.aliases.digest, self._models.speakers.digest
        key = (*read, constraints, weights, self.sections)
        state, settled = remembered(book, "speakers", key, lambda: self._settle(constraints))
        if not recent:
            return settled
        cast = settled.attribution.characters
        names = {row.pk: cast[at].name for at, row in match_characters(book, cast).items()}
        labels = {turn: KnownCharacter(pk, names.get(pk, "")) for turn, pk in recent.items()}
        if not (revised := state.with_labels(labels)):
            return None
        attribution = self._with_places(revised)
        questions = _renumbered(settled.questions, settled.attribution, attribution)
        return Found(attribution, list(questions), self.scenes(attribution, cut_as=settled.scenes))

    def _settle(self, constraints: Constraints) -> tuple[AttributionState, Found]:
        given = self.evidence, self._speech, constraints
        state = attribute_speakers(*given, self._models, self.sections)
        return state, self._found(self._with_places(state), constraints)

    def _with_places(self, state: AttributionState) -> Attribution:
        found = state.attribution()
        return pipeline.with_places(found, state.evidence, state.constraints, self.sections)

    def _found(self, attribution: Attribution, constraints: Constraints) -> Found:
        given = self.evidence, self._speech, attribution, constraints
        questions = pipeline.ask_about_cast(*given, self._book.form)
        return Found(attribution, questions, self.scenes(attribution))


def _renumbered(
    questions: Sequence[IdentityQuestion], old: Attribution, new: Attribution
) -> Iterator[IdentityQuestion]:
    """The questions about those who are still listed. A name is unique in its cast."""
    listed = {one.name: at for at, one in enumerate(new.characters) if not one.is_in_reserve}
    numbers = {at: listed.get(one.name) for at, one in enumerate(old.characters)}
    for one in questions:
        character, other = numbers[one.character], None if one.other is None else numbers[one.other]
        if character is not None and (other is None) == (one.other is None):
            yield replace(one, character=character, other=other)
