"""Weigh what people are called to their face. In a play there is little other sign of gender."""

from collections.abc import Mapping, Sequence

from analysis.characters.genders import word_femaleness
from analysis.characters.people import Person
from analysis.characters.usage import Usage

# Weights, in pronouns: of a "madam" in answer to somebody, and if that person then speaks again.
_ANSWERED, _BETWEEN = 0.5, 1.5
# "Sir" is so much commoner that one meant for a bystander often falls on a woman.
_SIR = 0.4


def weigh_addresses(people: Sequence[Person], speakers: Mapping[int, int], usage: Usage) -> None:
    """Only turns whose speakers a script or a label gives are trusted."""
    by_key = {person.known.key: person for person in people if person.known}
    for mention, turn in enumerate(usage.turns):
        if not usage.is_called[mention] or turn not in speakers or not usage.is_reply[turn]:
            continue
        hearer = speakers.get(turn - 1)
        said = word_femaleness(usage.lower[usage.heads[mention]])
        if said is not None and hearer is not None and hearer != speakers[turn]:
            weight = _BETWEEN if speakers.get(turn + 1) == hearer else _ANSWERED
            by_key[hearer].called_female += weight * said
            by_key[hearer].called_male += weight * (1 - said) * _SIR
