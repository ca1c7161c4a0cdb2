"""Tell a long book's recent speaker labels, which act only on the turns near them, from the rest.

The *settled* labels inform the whole book: its cast, its relations and each character's voice.
Which labels are recent follows from the stored labels and their order alone, so every process
gives a book the same results.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace

from django.db.models import F

from analysis.document.characters import Constraints
from analysis.document.spans import Span
from analysis.document.turns import Turn as Speech
from analysis.speakers.state import is_plain_speech
from annotations.in_force.cast import CastLabels
from annotations.models import Book, Label, Turn

SETTLED_EVERY = 20  # labels
FEWEST_TURNS = 1000  # a shorter book is read again whole in a second or two


@dataclass(frozen=True)
class LabelHistory:
    """The order of a book's speaker labels. Turns are given by their indices."""

    turns: list[int]  # one for each label, the oldest first
    confirmed: set[int]  # the turns whose label agrees with a tag that names the speaker
    found: set[int]  # the speakers whom the model found by itself
    otherwise_named: set[int]  # the characters whom a label of another kind names

    @classmethod
    def of(cls, book: Book, turns: Mapping[int, Speech], given: Container[int]) -> "LabelHistory":
        """Read those of the turns that are `given` a speaker. The caller holds the book's lock."""
        indices = {turn.span: at for at, turn in enumerate(turns.values()) if at in given}
        labels = Label.objects.counted().filter(book=book, kind=Label.Kind.SPEAKER).order_by("pk")
        spans = labels.values_list("start_char", "end_char")
        agreeing = book.turns.filter(
            is_labelled=True, cue=Turn.Cue.EXPLICIT, speaker=F("model_speaker")
        ).values_list("start_char", "end_char")
        others = Label.objects.public().exclude(kind=Label.Kind.SPEAKER)
        return cls(
            [indices[span] for span in map(Span._make, spans) if span in indices],
            {indices[span] for span in map(Span._make, agreeing) if span in indices},
            set(book.entities.filter(is_found=True).values_list("pk", flat=True)),
            CastLabels(book, others).named,
        )

    def split(
        self, constraints: Constraints, turns: Sequence[Speech], with_aliases: Container[int]
    ) -> tuple[Constraints, dict[int, int]]:
        """Return the settled constraints, and the key of each recently labelled turn's speaker.

        A label that may change the cast is settled at once, with all before it. So is every
        `SETTLED_EVERY`th after that. `with_aliases` is from `turns_with_aliases`.
        """
        in_cast, recent = self.found | self.otherwise_named, list[int]()
        for turn in self.turns:
            speaker = constraints.speakers[turn]
            is_local = speaker in in_cast and is_plain_speech(turns[turn])
            is_local = is_local and (turn not in with_aliases or turn in self.confirmed)
            recent = [*recent, turn] if is_local and len(recent) + 1 < SETTLED_EVERY else []
            in_cast.add(speaker)
        speakers = {turn: key for turn, key in constraints.speakers.items() if turn not in recent}
        labels = {turn: constraints.speakers[turn] for turn in recent}
        new = set(labels.values()) - set(speakers.values()) - self.otherwise_named
        known = tuple(one for one in constraints.known if one.key not in new)
        return replace(constraints, known=known, speakers=speakers), labels
