"""Speakers whom the text describes and does not name: "the landlady", "her mother"."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.characters.appellations import POSSESSIVES, Appellation, Kind
from analysis.characters.clustering import clash
from analysis.characters.people import Person, remaining
from analysis.characters.ties import Ties
from analysis.characters.titles import OFFICES, standard_title

# These fit anybody, so only their modifiers tell one bearer from another.
_GENERAL = frozenset("man woman lady gentleman girl boy fellow person one creature voice".split())
_TELLING = frozenset("old young little".split())
_SYNONYMS = {"elder": "old", "older": "old", "elderly": "old", "younger": "young"}


def add_described(
    named: list[Person], appellations: Sequence[Appellation], ties: Ties
) -> list[Person]:
    """The named people, some with epithets added, and those known by a description alone."""
    groups: dict[tuple[str, ...], Person] = defaultdict(Person)
    for appellation in appellations:
        if _is_description(appellation):
            groups[_group(appellation)].appellations.append(appellation)
    bearer = {each: person for person in named for each in person.appellations}
    holders = defaultdict(list)
    for person in named:
        for title in sorted(person.titles & OFFICES):
            holders[title].append(person)

    described = []
    for (*_, head), person in groups.items():
        owner = _holder(person, holders.get(head, []), ties) or _epithet_of(person, bearer, ties)
        if owner:
            owner.absorb(person)
        elif person.tagged:
            described.append(person)
    return remaining(named + described)


def _is_description(appellation: Appellation) -> bool:
    if appellation.kind is Kind.NAME:
        return not appellation.name.parts
    if appellation.kind is Kind.NARRATOR or 2 * appellation.plural > len(appellation):
        return False
    is_definite = appellation.takes_article or _possessor(appellation.key.split()[:-1])
    is_person = 2 * appellation.personal > len(appellation)
    return bool(appellation.tagged or (is_definite and is_person))


def _possessor(modifiers: Sequence[str]) -> str | None:
    is_owned = modifiers and (modifiers[0] in POSSESSIVES or any("'" in word for word in modifiers))
    return modifiers[0] if is_owned else None


def _group(appellation: Appellation) -> tuple[str, ...]:
    """What descriptions of one person share. It ends with the head noun."""
    *modifiers, head = appellation.key.split()
    head = standard_title(head) or head
    if possessor := _possessor(modifiers):
        return possessor, head
    if head in _GENERAL:
        plain = [_SYNONYMS.get(word, word) for word in modifiers if word not in ("a", "an")]
        return *([word for word in plain if word in _TELLING] or plain)[-1:], head
    return (head,)


def _holder(person: Person, holders: Sequence[Person], ties: Ties) -> Person | None:
    """The "Colonel Grey" who is there whenever "the Colonel" is."""
    possible = [holder for holder in holders if not clash(ties, person, holder)]
    if not possible:
        return None
    holder = max(possible, key=lambda holder: ties.shared_scenes(person, holder))
    return (
        holder if 3 * ties.shared_scenes(person, holder) >= min(len(person), len(holder)) else None
    )


def _epithet_of(person: Person, bearer: dict[Appellation, Person], ties: Ties) -> Person | None:
    """The named person to whom most of a description's mentions lead back."""
    if not person.tagged:
        return None
    votes: dict[Person, float] = defaultdict(float)
    for appellation, weight in ties.linked.row(person).items():
        if appellation in bearer:
            votes[bearer[appellation]] += weight
    if not votes:
        return None
    best = max(votes, key=votes.__getitem__)
    is_steady = votes[best] >= 3 and votes[best] >= 0.75 * sum(votes.values())
    return best if is_steady and not clash(ties, person, best) else None
