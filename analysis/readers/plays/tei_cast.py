"""The roles of a TEI play, from its list of persons and its speeches' `who`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from analysis.document.names import distinct, fold
from analysis.readers.document import Role, one_line
from analysis.readers.plays.roles import readable, together

_ID = "{http://www.w3.org/XML/1998/namespace}id"
# DraCor's words, TEI's letters and ISO 5218's numbers.
_GENDERS = dict.fromkeys(["male", "m", "1"], "male") | dict.fromkeys(["female", "f", "2"], "female")
_NOBODY = "Unnamed speaker"


class Attribution(NamedTuple):
    """What a speech says of its speaker."""

    who: tuple[str, ...]
    label: str


def cast(
    root: etree._Element, attributions: Sequence[Attribution]
) -> tuple[tuple[Role, ...], list[str]]:
    """The roles that speak, and the name of each speech's."""
    people = _people(root, attributions)
    genders = {fold(person.name): person.gender for person in people.values()}
    spellings = {fold(person.name): person.name for person in people.values()}
    labels = defaultdict(list)
    speakers = []
    for who, label in attributions:
        name = together(people[key].name for key in who) if who else readable(label) or _NOBODY
        speakers.append(spellings.setdefault(fold(name), name))
        labels[speakers[-1]].append(label.strip(" .:,"))
    roles = tuple(
        Role(name, tuple(distinct(filter(None, printed))), genders.get(fold(name), ""))
        for name, printed in labels.items()
    )
    return roles, speakers


def _people(root: etree._Element, attributions: Sequence[Attribution]) -> dict[str, Role]:
    listed = {
        element.get(_ID) or element.get("id"): element
        for element in root.iter("{*}person", "{*}personGrp", "{*}role", "{*}castItem")
    }
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for who, label in attributions:
        for key in who:
            labels[key].update([readable(label)] if len(who) == 1 and readable(label) else [])
    people, taken = {}, Counter[str]()
    for key, printed in labels.items():
        element = listed.get(key)
        name = "" if element is None else _name(element)
        # Some corpora give a minor part its identifier for a name, or its line in the cast list.
        is_group = element is not None and etree.QName(element).localname == "personGrp"
        if not name or "_" in name or (is_group and printed):
            name = max(printed, key=printed.__getitem__, default=readable(name or key) or _NOBODY)
        name = readable(name) if name.isupper() else name
        taken[fold(name)] += 1
        if taken[fold(name)] > 1:
            name = f"{name} ({taken[fold(name)]})"
        sex = "" if element is None else element.get("sex") or element.get("gender") or ""
        people[key] = Role(name, gender=_GENDERS.get(sex.lower(), ""))
    return people


def _name(person: etree._Element) -> str:
    name = next(person.iter("{*}persName", "{*}name", "{*}role"), None)
    return "" if name is None else one_line(" ".join(map(str, name.itertext())))
