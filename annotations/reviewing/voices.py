"""Who speaks each turn as one reviewer may know it, and whom to offer them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from annotations.labelling.speakers import by_turn
from annotations.models import Answer, Entity, Label, Turn
from annotations.reviewing.queues import Queue

# As many as can be taken in at a glance. The other number keys are for those whom a rerun brings.
CANDIDATES = 7


@dataclass(frozen=True)
class Voice:
    """`standing` is guess, confirmed, disputed, yours or blind."""

    standing: str
    character: Entity | None = None
    answer: str = ""

    @property
    def name(self) -> str:
        if self.character:
            return self.character.name
        return Answer(self.answer).label if self.answer else "Unknown"


class Voices:
    """Of a run of turns in reading order."""

    def __init__(self, queue: Queue, turns: Sequence[Turn]) -> None:
        self._queue, self._turns = queue, turns
        spans = [turn.span for turn in turns]
        own = queue.own_labels.overlapping(spans[0]._replace(end=spans[-1].end))
        self._own = {turns[index]: labels[-1] for index, labels in by_turn(own, spans).items()}
        named = {label.value_entity_id for label in self._own.values()}
        for turn in turns:
            named |= {turn.speaker_id, turn.model_speaker_id, *dict(turn.runners_up)}
        entities = queue.book.entities.filter(pk__in=[pk for pk in named if pk]).select_related(
            "merged_into"
        )
        self._entities = {entity.pk: entity.merged_into or entity for entity in entities}

    def of(self, turn: Turn) -> Voice:
        if label := self._own.get(turn):
            is_blind = any(one.pk == label.assignment_id for one in self._queue.blind)
            character = self._entity(label.value_entity_id)
            answer = "" if character else label.value
            return Voice("blind" if is_blind else "yours", character, answer)
        if any(one.span.overlap(turn.span) for one in self._queue.blind):
            return Voice("guess", self._person(turn.model_speaker_id))
        standing = "disputed" if turn.disputed else "confirmed" if turn.is_labelled else "guess"
        return Voice(standing, self._entity(turn.speaker_id), turn.answer)

    def chances(self, turn: Turn) -> dict[Entity, float]:
        """The model's, highest first. Characters who have been merged pool theirs."""
        chances: dict[Entity, float] = {}
        guesses = {turn.model_speaker_id: turn.confidence or 0, **dict(turn.runners_up)}
        for entity_id, chance in guesses.items():
            if person := self._person(entity_id):
                chances[person] = chances.get(person, 0) + chance
        return dict(sorted(chances.items(), key=lambda pair: -pair[1]))

    def candidates(self, turn: Turn) -> list[Entity]:
        """The speaker shown, the model's other guesses, then those who speak nearest."""
        nearest = sorted(self._turns, key=lambda other: abs(other.position - turn.position))
        speakers = [self.of(other).character for other in nearest]
        offered = dict.fromkeys([speakers[0], *self.chances(turn), *speakers])
        return [character for character in offered if character][:CANDIDATES]

    def _entity(self, entity_id: int | None) -> Entity | None:
        return self._entities.get(entity_id) if entity_id else None

    def _person(self, entity_id: int | None) -> Entity | None:
        entity = self._entity(entity_id)
        return entity if entity and entity.is_listed and entity.type == Entity.Type.PER else None


def known_cast(queue: Queue) -> list[Entity]:
    """The listed characters and those whom only this person names, the most talkative first."""
    is_known = Q(is_listed=True) | Q(pk__in=queue.own_labels.values("value_entity"))
    people = queue.book.entities.filter(is_known, type=Entity.Type.PER, merged_into=None)
    return list(people.alias(spoken=Count("turns")).order_by("-spoken", "name"))


def is_hidden(entity: Entity, queue: Queue) -> bool:
    """Whether nothing but other people's blind labels tells of this character."""
    if entity.is_listed or entity.merged_into_id:
        return False
    labels = Label.objects.filter(value_entity=entity)
    return labels.exists() and not labels.visible_to(queue.user).exists()
