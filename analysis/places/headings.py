"""The places that a script's scene headings give."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analysis.characters.naming import LONGEST_NAME, unique_name
from analysis.document.characters import Attribution, Character, Constraints
from analysis.document.names import fold
from analysis.places.finding import key_of

_SIDE = re.compile(r"(INT|EXT|EST|I/E|E/I)(ERIOR)?\b", re.IGNORECASE)
_AS_BEFORE = re.compile(r"(the )?same\b|another\b|continuous$", re.IGNORECASE)


def settings(scenes: Iterable[tuple[str, str]], *, is_screenplay: bool) -> Iterator[str]:
    """For each scene's title and the place in it, where it is set; empty if that is unknown.

    "The same" is where the last scene was, and so is a shot or a title within a film's scene.
    """
    last = ""
    for title, place in scenes:
        if not (_AS_BEFORE.match(place) or (is_screenplay and not _SIDE.search(title))):
            last = place[:LONGEST_NAME] if key_of(place) else ""
        yield last


def add_settings(
    found: Attribution, constraints: Constraints, scenes: Iterable[tuple[str, str]]
) -> Attribution:
    """`scenes` are titles and settings. A setting may share a person's name."""
    entities = list(found.characters)
    known = {one.key: (one.name, *one.aliases, *one.found_as) for one in constraints.known}
    places = {
        key_of(name): index
        for index, one in enumerate(entities)
        if not one.is_person
        for name in (*one.found_as, *known.get(one.key or 0, ()))
    }
    taken = {fold(one.name) for one in entities}
    for title, setting in (scene for scene in scenes if scene[1]):
        index = places.setdefault(key_of(setting), len(entities))
        if index == len(entities):
            kind = "LOC" if "EXT" in title[:4].upper() else "FAC"
            entities.append(Character(unique_name(setting, taken), is_person=False, type=kind))
        if setting not in (own := entities[index].found_as):
            entities[index] = replace(entities[index], found_as=(*own, setting))
    return replace(found, characters=tuple(entities))
