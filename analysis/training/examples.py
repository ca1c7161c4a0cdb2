"""Turn a PDNC novel, or a user's labelled book, into lessons for the speaker model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.corpora.pdnc import GoldQuotation, Novel
from analysis.document.constraints import Constraints, KnownCharacter
from analysis.document.evidence import Evidence
from analysis.document.names import fold
from analysis.document.spans import overlapping
from analysis.document.turns import Turn
from analysis.learning.weights import Weights
from analysis.speakers.dialogue import Dialogue, read_dialogue
from analysis.speakers.predicting import predict
from analysis.training.speakers import Lesson

# A description stands for one person only if they speak this share of the turns that it tags.
_STEADY = 0.6


def imported_cast(novel: Novel) -> Constraints:
    """The novel's cast, as `narrdb import_cast` would give it."""
    people = [person for person in novel.cast if not person.name.startswith("_")]
    return Constraints(
        tuple(
            KnownCharacter(
                key=key,
                name=person.name,
                aliases=person.aliases,
                gender=None if person.gender == "unknown" else person.gender,
                in_cast=True,
            )
            for key, person in enumerate(people)
        )
    )


def true_quotations(novel: Novel, turns: Sequence[Turn]) -> list[GoldQuotation | None]:
    """For each turn, the true quotation that it shares most text with."""
    spans = [turn.span for turn in turns]
    shared: list[Counter[int]] = [Counter() for _ in turns]
    for number, quotation in enumerate(novel.quotations):
        for stretch in quotation.stretches:
            for turn in overlapping(spans, stretch):
                shared[turn][number] += spans[turn].overlap(stretch)
    return [novel.quotations[counts.most_common(1)[0][0]] if counts else None for counts in shared]


def novel_lessons(novel: Novel, evidence: Evidence, turns: Sequence[Turn]) -> list[Lesson]:
    """One without the novel's cast and one with it."""
    answers = [
        (_people([one.speaker]), _people(one.addressees)) if one else (frozenset(), frozenset())
        for one in true_quotations(novel, turns)
    ]
    return [
        make_lesson(read_dialogue(evidence, turns, constraints), answers, _names(novel))
        for constraints in (Constraints(), imported_cast(novel))
    ]


def make_lesson(
    dialogue: Dialogue,
    answers: Sequence[tuple[frozenset[str], frozenset[str]]],
    names: dict[str, str],
) -> Lesson:
    """Work out whom each predicted character stands for. `names` maps folded names to people."""
    characters = dialogue.cast.characters
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for tagged, (speaker, _) in zip(dialogue.tagged.tolist(), answers, strict=True):
        votes[tagged].update(speaker)

    identities: list[str | None] = []
    for index, character in enumerate(characters):
        by_name = [
            names[key] for key in map(fold, (character.name, *character.aliases)) if key in names
        ]
        by_tag = [who for who, n in votes[index].items() if n > _STEADY * votes[index].total()]
        identities.append(
            next(iter(by_name + by_tag if character.in_cast else by_tag + by_name), None)
        )

    # A person's stand-in is the character under whom all of their speech should be gathered.
    owned = Counter(dialogue.cast.owners.tolist())

    def standing(index: int) -> tuple[bool, bool, int, int]:
        character = characters[index]
        proper = character.is_named or character.is_narrator
        return character.in_cast, proper, votes[index].total(), owned[index]

    stand_ins = {
        person: index
        for index in sorted(range(len(characters)), key=standing)
        if (person := identities[index])
    }
    chosen = set(stand_ins.values())
    return Lesson(
        dialogue,
        answers,
        # A second named character is a fault of the cast, and no wrong guess of the speaker.
        [
            person
            if index in chosen
            or (person and characters[index].is_named and not characters[stand_ins[person]].in_cast)
            else None
            for index, person in enumerate(identities)
        ],
        stand_ins,
    )


def labelled_lesson(evidence: Evidence, turns: Sequence[Turn], constraints: Constraints) -> Lesson:
    """A user's book, in which only the labelled turns have an answer."""
    dialogue = read_dialogue(evidence, turns, replace(constraints, speakers={}))
    identities = [None if one.key is None else str(one.key) for one in dialogue.cast.characters]
    answers = [(frozenset[str](), frozenset[str]())] * len(turns)
    for turn, key in constraints.speakers.items():
        answers[turn] = (frozenset([str(key)]), frozenset())
    stand_ins = {person: index for index, person in enumerate(identities) if person}
    return Lesson(dialogue, answers, identities, stand_ins)


def lesson_accuracy(weights: Weights, lessons: Sequence[Lesson]) -> float:
    """The share of the turns with an answer whose speaker is found with no label revealed."""
    right = []
    for lesson in lessons:
        speakers, _ = predict(weights, lesson.dialogue, np.full(len(lesson.answers), -1))
        guesses = zip(speakers.characters[:, 0], lesson.answers, strict=True)
        right += [who >= 0 and lesson.identities[who] in true for who, (true, _) in guesses if true]
    return float(np.mean(right))


def _people(names: Sequence[str]) -> frozenset[str]:
    """PDNC's `_group`, `_narr` and `_unknowable` are nobody in particular."""
    return frozenset(name for name in names if not name.startswith("_"))


def _names(novel: Novel) -> dict[str, str]:
    aliases = {fold(alias): person.name for person in novel.cast for alias in person.aliases}
    return aliases | {fold(person.name): person.name for person in novel.cast}
