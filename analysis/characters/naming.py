"""Choose the name under which a character is shown."""

from collections.abc import Sequence

from analysis.characters.appellations import Appellation, Kind
from analysis.characters.given_names import is_given_name
from analysis.document.names import fold

LONGEST_NAME = 200  # characters, as in the database
# A fuller form is preferred if it makes up this share of the person's names.
_COMMON_ENOUGH = 0.005
_FEW = 20  # mentions, among which even a single use is no accident


def display_name(appellations: Sequence[Appellation]) -> str:
    """The fullest name that is reasonably common, or failing that the usual description."""
    names = [each for each in appellations if each.kind is Kind.NAME and each.name.parts]
    voices = [each for each in appellations if each.kind is Kind.NARRATOR]
    total = sum(map(len, names))
    # "The Queen" is not better known by a name that is given twice.
    if not names or (not voices and _FEW * total < sum(map(len, appellations))):
        return max(voices or appellations, key=lambda each: (each.tagged, len(each))).printed
    proper = [each for each in names if not each.takes_article and _FEW * len(each) > total]
    usual = max(proper or names, key=len)
    fuller = [
        each
        for each in names
        if len(each) >= max(_COMMON_ENOUGH * total, 1 + (total > _FEW))
        and set(usual.name.parts) <= set(each.name.parts)
        and (usual.takes_article or not each.takes_article)
        and not _has_spoken_title(each, usual)
        # Beside "Mrs. Grey", a rare "Ada Grey" may well be her daughter.
        and (usual.name.title != "mrs" or each.name.title or _FEW * len(each) > total)
    ]
    parts = max(fuller or [usual], key=_fitness).name.parts
    alike = [each for each in names if each.name.parts == parts]
    plain = [
        each for each in alike if each in fuller or not (each.name.title or each.takes_article)
    ]
    return max(plain or alike, key=_fitness).printed


def _has_spoken_title(appellation: Appellation, usual: Appellation) -> bool:
    """A strange word that only speakers put before a name is mostly a title in dialect."""
    first = appellation.name.parts[0]
    is_known = first in usual.name.parts or is_given_name(first, appellation.grammar)
    return not (is_known or appellation.narrated)


def _fitness(appellation: Appellation) -> tuple[bool, bool, int]:
    """A full name is best, and needs no "Mr." or "Miss"."""
    is_full = len(appellation.name.parts) > 1
    return is_full, is_full and appellation.name.title not in ("mr", "miss"), len(appellation)


def unique_name(name: str, taken: set[str]) -> str:
    """The name, numbered if its fold is among those taken, to which it is then added."""
    candidate, number = name[:LONGEST_NAME], 1
    while fold(candidate) in taken:
        number += 1
        suffix = f" ({number})"
        candidate = name[: LONGEST_NAME - len(suffix)] + suffix
    taken.add(fold(candidate))
    return candidate
