"""Speakers whom the text describes and does not name: "the landlady", "her mother"."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.characters.alias_evidence import AliasEvidence
from analysis.characters.alias_resolution import cannot_link
from analysis.characters.aliases import GENERAL, Alias, AliasKind
from analysis.characters.people import Person, remaining
from analysis.document.person_names import KIN, OFFICES, standard_title
from analysis.document.pronouns import POSSESSIVES

_RELATIVE = frozenset(
    """stranger child lad youth son daughter wife husband friend companion visitor guest host
    hostess newcomer""".split()
)
_TELLING = frozenset("old young little".split())
_SYNONYMS = {"elder": "old", "older": "old", "elderly": "old", "younger": "young"}
# What an epithet needs to be given to a name: so many signs, so many for each turn that it tags,
# and this share of the signs for anybody. Set on PDNC's training novels.
_LEAST_SUPPORT, _SUPPORT_PER_TAG, _STEADY = 2.5, 0.1, 0.7


def is_role(appellations: Sequence[Alias]) -> bool:
    """Whether they say what somebody is, as "the landlady" does and "her friend" does not."""
    *modifiers, head = max(appellations, key=len).glosses or [""]
    return bool(head) and not (_possessor(modifiers) or head in GENERAL | _RELATIVE | KIN)


def add_described(
    named: list[Person], appellations: Sequence[Alias], ties: AliasEvidence
) -> list[Person]:
    """The named people, some with epithets added, and those known by a description alone."""
    # A narrator does not speak of themselves as "the cook".
    seen = [person for person in named if not person.has(AliasKind.NARRATOR)]
    bearer = {each: person for person in seen for each in person.appellations}
    holders = defaultdict(list)
    for person in named:
        for title in sorted(person.titles & OFFICES):
            holders[title].append(person)

    for person in reversed(seen):
        is_epithet = person.appellations and max(person.appellations, key=len).is_epithet
        if is_epithet and (owner := _epithet_of(person, bearer, ties)):
            bearer |= dict.fromkeys(person.appellations, owner)
            owner.absorb(person)

    described = []
    for (*_, head), person in _groups(appellations):
        owner = _holder(person, holders.get(head, []), ties) or _epithet_of(person, bearer, ties)
        if owner:
            owner.absorb(person)
        elif person.tagged:
            described.append(person)
            if person.is_named:
                bearer |= dict.fromkeys(person.appellations, person)
    return remaining(named + described)


def _groups(appellations: Sequence[Alias]) -> list[tuple[tuple[str, ...], Person]]:
    """Titles that serve as names come first, as the other descriptions may be their epithets."""
    groups: dict[tuple[str, ...], Person] = defaultdict(Person)
    for appellation in appellations:
        if _is_description(appellation):
            groups[_group(appellation)].appellations.append(appellation)
    return sorted(groups.items(), key=lambda group: not group[1].is_named)


def _is_description(appellation: Alias) -> bool:
    if appellation.kind is AliasKind.NAME:
        return not appellation.name.parts
    if appellation.kind is AliasKind.NARRATOR or 2 * appellation.plural > len(appellation):
        return False
    is_definite = appellation.takes_article or _possessor(appellation.glosses[:-1])
    is_person = 2 * appellation.personal > len(appellation)
    return bool(appellation.tagged or (is_definite and is_person))


def _possessor(modifiers: Sequence[str]) -> str | None:
    is_owned = modifiers and (modifiers[0] in POSSESSIVES or any("'" in word for word in modifiers))
    return modifiers[0] if is_owned else None


def _group(appellation: Alias) -> tuple[str, ...]:
    """What descriptions of one person share. It ends with the head noun."""
    *modifiers, head = appellation.glosses
    # "Friend" glosses both "ami" and "amie".
    head = standard_title(head) or (head if head in GENERAL else appellation.key.split()[-1])
    if possessor := _possessor(modifiers):
        return possessor, head
    if head in GENERAL:
        plain = [_SYNONYMS.get(word, word) for word in modifiers if word not in ("a", "an")]
        return *([word for word in plain if word in _TELLING] or plain)[-1:], head
    return (head,)


def _holder(person: Person, holders: Sequence[Person], ties: AliasEvidence) -> Person | None:
    """The "Colonel Grey" who is there whenever "the Colonel" is."""
    # A book's one countess is "the Countess", even in the sentence that introduces her.
    is_only = (
        len(holders) == 1 and person.has(AliasKind.NAME) and not person.differs_in_gender(*holders)
    )
    possible = [
        one
        for one in holders
        if one.appellations and (is_only or not cannot_link(ties, person, one))
    ]
    if not possible:
        return None
    holder = max(possible, key=lambda holder: ties.shared_scenes(person, holder))
    return (
        holder if 3 * ties.shared_scenes(person, holder) >= min(len(person), len(holder)) else None
    )


def _epithet_of(person: Person, bearer: dict[Alias, Person], ties: AliasEvidence) -> Person | None:
    """The one to whose name the described speaker answers, and whose turns they take."""
    if not person.tagged:
        return None
    votes: dict[Person, float] = defaultdict(float)
    for tally in (ties.linked, ties.answering, ties.alternating):
        for appellation, weight in tally.row(person).items():
            other = bearer.get(appellation)
            if other and other is not person and not person.differs_in_gender(other):
                votes[other] += weight
    # One who is often seen beside the speaker is a third in the conversation, and no rival.
    net = {other: vote - ties.apart.between(person, other) for other, vote in votes.items()}
    # Nor is one who is mostly absent, and who borrows the epithet for a scene.
    net = {
        other: vote
        for other, vote in net.items()
        if vote > 0 and 3 * ties.near(person, other) >= len(person)
    }
    best = max(net, key=net.__getitem__, default=None)
    if best is None or net[best] < max(_LEAST_SUPPORT, _SUPPORT_PER_TAG * person.tagged):
        return None
    is_steady = net[best] >= _STEADY * sum(net.values())
    is_there = 2 * ties.near(person, best) >= len(person)
    return best if is_steady and is_there and 2 * net[best] >= votes[best] else None
