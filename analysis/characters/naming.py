"""Choose the name under which a character is shown."""

from collections.abc import Sequence

from analysis.characters.appellations import Appellation, Kind
from analysis.names import fold

LONGEST_NAME = 200  # characters, as in the database
# A fuller form is preferred if it makes up this share of the person's names.
_COMMON_ENOUGH = 0.005
_FEW = 20  # mentions, among which even a single use is no accident


def display_name(appellations: Sequence[Appellation]) -> str:
    """The fullest name that is reasonably common, or failing that the usual description."""
    names = [each for each in appellations if each.kind is Kind.NAME and each.name.parts]
    if not names:
        voices = [each for each in appellations if each.kind is Kind.NARRATOR]
        return max(voices or appellations, key=lambda each: (each.tagged, len(each))).printed
    total = sum(map(len, names))
    usual = max(names, key=len)
    fuller = [
        each
        for each in names
        if len(each) >= max(_COMMON_ENOUGH * total, 1 + (total > _FEW))
        and set(usual.name.parts) <= set(each.name.parts)
    ]
    return max(
        fuller or [usual], key=lambda each: (min(len(each.name.parts), 2), len(each))
    ).printed


def unique_name(name: str, taken: set[str]) -> str:
    """The name, numbered if its fold is among those taken, to which it is then added."""
    candidate, number = name[:LONGEST_NAME], 1
    while fold(candidate) in taken:
        number += 1
        suffix = f" ({number})"
        candidate = name[: LONGEST_NAME - len(suffix)] + suffix
    taken.add(fold(candidate))
    return candidate
