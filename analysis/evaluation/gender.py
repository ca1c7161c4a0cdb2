"""Score the genders of a predicted cast against PDNC's major and intermediate characters."""

from collections.abc import Sequence

from analysis.characters.appellations import key_of
from analysis.corpora.pdnc import GoldCharacter
from analysis.document.characters import Character

_SCORED_RANKS = ("major", "intermediate")


def judge_genders(predicted: Sequence[Character], gold: Sequence[GoldCharacter]) -> dict[str, bool]:
    """By gold name, whether the model's gender is right. One who was not found is wrong.

    Those whose gold gender is unknown are left out.
    """
    judged = {}
    for person in gold:
        if person.rank in _SCORED_RANKS and person.gender != "unknown":
            match = match_by_names(person, predicted)
            judged[person.name] = match is not None and match.gender == person.gender
    return judged


def match_by_names(person: GoldCharacter, predicted: Sequence[Character]) -> Character | None:
    """The character with most of the person's names; of equals the first, who is mentioned most."""
    wanted = {key_of(name) for name in (person.name, *person.aliases)}
    narrates = not wanted.isdisjoint(("narr", "narrator"))

    def overlap(character: Character) -> int:
        names = {key_of(name) for name in (character.name, *character.aliases)}
        return len(wanted & names) + (narrates and character.is_narrator)

    best = max(predicted, key=overlap, default=None)
    return best if best is not None and overlap(best) else None
