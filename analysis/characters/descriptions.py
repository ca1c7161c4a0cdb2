"""Resolve descriptions, such as "the landlady" and "her mother", to named or unnamed speakers."""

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


def is_role(aliases: Sequence[Alias]) -> bool:
    """Return whether the aliases name a role, as "the landlady" does and "her friend" does not."""
    *modifiers, head = max(aliases, key=len).glosses or [""]
    return bool(head) and not (_possessor(modifiers) or head in GENERAL | _RELATIVE | KIN)


def add_described(
    named: list[Person], aliases: Sequence[Alias], pairs: AliasEvidence
) -> list[Person]:
    """Return the named people, with their epithets added, and the speakers who have no name."""
    # A narrator does not speak of themselves as "the cook".
    seen = [person for person in named if not person.is_only_heard]
    person_of = {each: person for person in seen for each in person.aliases}
    holders = defaultdict(list)
    for person in named:
        for title in sorted(person.titles & OFFICES):
            holders[title].append(person)

    for person in reversed(seen):
        is_epithet = person.aliases and max(person.aliases, key=len).is_epithet
        if is_epithet and (owner := _epithet_of(person, person_of, pairs)):
            person_of |= dict.fromkeys(person.aliases, owner)
            owner.absorb(person)

    described = []
    for (*_, head), person in _groups(aliases):
        owner = _holder(person, holders.get(head, []), pairs) or _epithet_of(
            person, person_of, pairs
        )
        if owner:
            owner.absorb(person)
        elif person.tagged:
            described.append(person)
            if person.is_named:
                person_of |= dict.fromkeys(person.aliases, person)
    return remaining(named + described)


def _groups(aliases: Sequence[Alias]) -> list[tuple[tuple[str, ...], Person]]:
    """Titles that serve as names come first, as the other descriptions may be their epithets."""
    groups: dict[tuple[str, ...], Person] = defaultdict(Person)
    for alias in aliases:
        if _is_description(alias):
            groups[_group(alias)].aliases.append(alias)
    return sorted(groups.items(), key=lambda group: not group[1].is_named)


def _is_description(alias: Alias) -> bool:
    if alias.kind is AliasKind.NAME:
        return not alias.name.parts
    if alias.kind is AliasKind.NARRATOR or 2 * alias.plural > len(alias):
        return False
    is_definite = alias.takes_article or _possessor(alias.glosses[:-1])
    is_person = 2 * alias.personal > len(alias)
    return bool(alias.tagged or (is_definite and is_person))


def _possessor(modifiers: Sequence[str]) -> str | None:
    is_owned = modifiers and (modifiers[0] in POSSESSIVES or any("'" in word for word in modifiers))
    return modifiers[0] if is_owned else None


def _group(alias: Alias) -> tuple[str, ...]:
    """What descriptions of one person share. It ends with the head noun."""
    *modifiers, head = alias.glosses
    # "Friend" glosses both "ami" and "amie".
    head = standard_title(head) or (head if head in GENERAL else alias.key.split()[-1])
    if possessor := _possessor(modifiers):
        return possessor, alias.whose, head
    if head in GENERAL:
        plain = [_SYNONYMS.get(word, word) for word in modifiers if word not in ("a", "an")]
        return *([word for word in plain if word in _TELLING] or plain)[-1:], head
    return (head,)


def _holder(person: Person, holders: Sequence[Person], pairs: AliasEvidence) -> Person | None:
    """The "Colonel Grey" who is there whenever "the Colonel" is."""
    # A book's one countess is "the Countess", even in the sentence that introduces her.
    is_only = (
        len(holders) == 1 and person.has(AliasKind.NAME) and not person.differs_in_gender(*holders)
    )
    possible = [
        one for one in holders if one.aliases and (is_only or not cannot_link(pairs, person, one))
    ]
    if not possible:
        return None
    holder = max(possible, key=lambda holder: pairs.shared_scenes(person, holder))
    return (
        holder if 3 * pairs.shared_scenes(person, holder) >= min(len(person), len(holder)) else None
    )


def _epithet_of(
    person: Person, person_of: dict[Alias, Person], pairs: AliasEvidence
) -> Person | None:
    """The one to whose name the described speaker answers, and whose turns they take."""
    if not person.tagged:
        return None
    votes: dict[Person, float] = defaultdict(float)
    for table in (pairs.coreferent, pairs.vocatives_heard, pairs.alternating):
        for alias, weight in table.row(person).items():
            other = person_of.get(alias)
            if other and other is not person and not person.differs_in_gender(other):
                votes[other] += weight
    # One who is often seen beside the speaker is a third in the conversation, and no rival.
    net = {other: vote - pairs.apart.between(person, other) for other, vote in votes.items()}
    # Nor is one who is mostly absent, and who borrows the epithet for a scene.
    net = {
        other: vote
        for other, vote in net.items()
        if vote > 0 and 3 * pairs.near(person, other) >= len(person)
    }
    best = max(net, key=net.__getitem__, default=None)
    if best is None or net[best] < max(_LEAST_SUPPORT, _SUPPORT_PER_TAG * person.tagged):
        return None
    is_steady = net[best] >= _STEADY * sum(net.values())
    is_there = 2 * pairs.near(person, best) >= len(person)
    return best if is_steady and is_there and 2 * net[best] >= votes[best] else None
