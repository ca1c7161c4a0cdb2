"""Training data for quotation attribution, from PDNC or from a user's labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from analysis.coreference.resolution import resolve
from analysis.corpora.pdnc import Novel, imported_cast, true_quotations
from analysis.document.characters import Constraints
from analysis.document.evidence import Evidence
from analysis.document.mentions import NAME, PRONOUN
from analysis.document.names import fold
from analysis.document.turns import Turn
from analysis.learning.weights import Weights
from analysis.readers.document import Section
from analysis.speakers.features import (
    Dialogue,
    describe_turns,
    find_context_mentions,
    read_dialogue,
    speech_vectors,
)
from analysis.speakers.model import SpeakerModel

# A description stands for one person only if they speak this share of the turns that it tags.
_STEADY = 0.6


def mask_names(dialogue: Dialogue, turns: NDArray[np.bool_]) -> Dialogue:
    """Data augmentation: return the dialogue with "said Ada" as "said she" in these turns."""
    evidence, tags, cast = dialogue.evidence, dialogue.tags, dialogue.cast
    mentions, links = evidence.mentions, evidence.links
    turns = turns & (dialogue.tagged >= 0) & (np.append(mentions.forms, 0)[tags.subjects] == NAME)
    names = tags.subjects[turns]
    is_female = np.array([one.femaleness > 0.5 for one in cast.characters])[dialogue.tagged[turns]]

    forms, probabilities = mentions.forms.copy(), links.probabilities.copy()
    owners, femaleness = cast.owners.copy(), dialogue.femaleness.copy()
    forms[names], probabilities[names], owners[names], femaleness[names] = PRONOUN, 0, -1, is_female
    lower = list(dialogue.layout.lower)
    for head, female in zip(mentions.heads[names], is_female, strict=True):
        lower[head] = "she" if female else "he"

    evidence = replace(
        evidence,
        mentions=replace(mentions, forms=forms),
        links=replace(links, probabilities=probabilities),
    )
    cast, layout = replace(cast, owners=owners), replace(dialogue.layout, lower=lower)
    return replace(
        dialogue,
        evidence=evidence,
        cast=cast,
        referents=resolve(evidence, cast),
        layout=layout,
        tagged=np.where(turns, -1, dialogue.tagged),
        femaleness=femaleness,
        context=find_context_mentions(
            evidence, layout, tags, dialogue.is_vocative, owners.astype(np.int64)
        ),
        turn_features=describe_turns(evidence, layout, tags, speech_vectors(dialogue.speech)),
    )


@dataclass(frozen=True)
class LabelledDialogue:
    """A book's dialogue with the truth about it, in terms of its own predicted cast."""

    dialogue: Dialogue
    # Turns x (speaker, addressee): whether the truth is known, and which true people it is.
    answers: Sequence[tuple[frozenset[str], frozenset[str]]]
    # For each character, the true person whom they stand for, if any, and the reverse.
    identities: Sequence[str | None]
    stand_ins: dict[str, int]


def novel_dialogues(
    novel: Novel,
    evidence: Evidence,
    turns: Sequence[Turn],
    sections: Sequence[Section],
    aliases: Weights,
) -> list[LabelledDialogue]:
    """Return one dialogue without the novel's cast and one with it."""
    turns = list(novel.marked(turns).values())
    answers = [
        (_people([one.speaker]), _people(one.addressees)) if one else (frozenset(), frozenset())
        for one in true_quotations(novel, turns)
    ]
    return [
        align_with_cast(
            read_dialogue(evidence, turns, constraints, sections, aliases), answers, _names(novel)
        )
        for constraints in (Constraints(), imported_cast(novel))
    ]


def align_with_cast(
    dialogue: Dialogue,
    answers: Sequence[tuple[frozenset[str], frozenset[str]]],
    names: dict[str, str],
) -> LabelledDialogue:
    """Work out whom each predicted character stands for. `names` maps folded names to people."""
    characters = dialogue.cast.characters
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for tagged, (speaker, _) in zip(dialogue.tagged.tolist(), answers, strict=True):
        votes[tagged].update(speaker)

    speaking = {person for speaker, _ in answers for person in speaker}
    identities: list[str | None] = []
    for index, character in enumerate(characters):
        by_name = [
            names[key] for key in map(fold, (character.name, *character.aliases)) if key in names
        ]
        by_tag = [who for who, n in votes[index].items() if n > _STEADY * votes[index].total()]
        # PDNC lists some epithets as people who never speak: "The Doctor" beside his name.
        is_listed = character.in_cast and not speaking.isdisjoint(by_name)
        identities.append(next(iter(by_name + by_tag if is_listed else by_tag + by_name), None))

    # A person's stand-in is the character under whom all of their speech should be gathered.
    owned = Counter(dialogue.cast.owners.tolist())

    def priority(index: int) -> tuple[bool, bool, int, int]:
        character = characters[index]
        proper = character.is_named or character.is_narrator
        return character.in_cast, proper, votes[index].total(), owned[index]

    stand_ins = {
        person: index
        for index in sorted(range(len(characters)), key=priority)
        if (person := identities[index])
    }
    chosen = set(stand_ins.values())
    return LabelledDialogue(
        dialogue,
        answers,
        # A second named character is a fault of the cast, and no wrong prediction of the speaker.
        [
            person
            if index in chosen
            or characters[index].in_cast
            or (person and characters[index].is_named and not characters[stand_ins[person]].in_cast)
            else None
            for index, person in enumerate(identities)
        ],
        stand_ins,
    )


def user_dialogue(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    sections: Sequence[Section],
    aliases: Weights,
) -> LabelledDialogue:
    """Return a user's book, in which only the labelled turns have an answer."""
    dialogue = read_dialogue(evidence, turns, replace(constraints, speakers={}), sections, aliases)
    identities = [None if one.key is None else str(one.key) for one in dialogue.cast.characters]
    answers = [(frozenset[str](), frozenset[str]())] * len(turns)
    for turn, key in constraints.speakers.items():
        answers[turn] = (frozenset([str(key)]), frozenset())
    stand_ins = {person: index for index, person in enumerate(identities) if person}
    return LabelledDialogue(dialogue, answers, identities, stand_ins)


def speaker_accuracy(weights: Weights, versions: Sequence[LabelledDialogue]) -> float:
    """Return the share of the answered turns whose speaker is found with no label revealed."""
    right = []
    for labelled in versions:
        unlabelled = np.full(len(labelled.answers), -1)
        speakers = SpeakerModel(weights, labelled.dialogue, unlabelled).rankings.speakers
        pairs = zip(speakers.characters[:, 0], labelled.answers, strict=True)
        right += [who >= 0 and labelled.identities[who] in true for who, (true, _) in pairs if true]
    return float(np.mean(right))


def _people(names: Sequence[str]) -> frozenset[str]:
    """PDNC's `_group`, `_narr` and `_unknowable` are nobody in particular."""
    return frozenset(name for name in names if not name.startswith("_"))


def _names(novel: Novel) -> dict[str, str]:
    aliases = {fold(alias): person.name for person in novel.cast for alias in person.aliases}
    return aliases | {fold(person.name): person.name for person in novel.cast}
