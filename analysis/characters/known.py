"""Make the people found in a book agree with what its readers have said."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from analysis.characters.appellations import Appellation, Kind, key_of
from analysis.characters.clustering import clash
from analysis.characters.given_names import is_pet_name
from analysis.characters.name_parts import parse_name, same_wording
from analysis.characters.people import Person, remaining
from analysis.characters.ties import Ties
from analysis.characters.titles import title_femaleness, titles_differ
from analysis.document.characters import Constraints, KnownCharacter
from analysis.document.language import Grammar

_NARRATORS_NAMES = ("narrator", "narr")  # keys; the second is PDNC's


def apply_known(
    people: list[Person], appellations: Sequence[Appellation], constraints: Constraints, ties: Ties
) -> list[Person]:
    """Each known character once, in order, and then the people whom none of them claims."""
    if not constraints.known:
        return people
    known = [Person(known=character) for character in constraints.known]
    claims = _claims(known, appellations, ties.usage.grammar)
    claims[""] = _narrator_claim(known, claims, constraints, appellations, ties)
    placed = {each for person in people for each in person.appellations}
    loose = [Person([each]) for each in appellations if each not in placed and claims.get(each.key)]

    shared = []
    for person in people + loose:
        shared += _hand_over(person, claims)
    for person in known:
        is_nameless = all(each.kind is Kind.NARRATOR for each in person.appellations)
        if is_nameless and (person.appellations or (person.known and person.known.in_cast)):
            _adopt(person, known, people)
    for person in remaining(people):
        _enlist(person, known, ties)
    for appellation in shared:
        _share_out(appellation, claims[appellation.key], ties)
    return known + remaining(people)


def _typed_names(person: Person) -> tuple[str, ...]:
    return (person.known.name, *person.known.aliases) if person.known else ()


def _claims(
    known: Sequence[Person], appellations: Sequence[Appellation], grammar: Grammar
) -> dict[str, list[Person]]:
    """Who claims each key: by a name or an alias, or failing that by what was found before.

    Last comes a name that is typed with another form of its title, or without its accents.
    """
    typed, found, worded = defaultdict(list), defaultdict(list), defaultdict(list)
    for person in known:
        for wording in {same_wording(name, grammar) for name in _typed_names(person)}:
            worded[wording].append(person)
        for key in dict.fromkeys(key_of(name, grammar) for name in _typed_names(person)):
            typed[key].append(person)
        found_as = person.known.found_as if person.known else ()
        for key in dict.fromkeys(key_of(name, grammar) for name in found_as):
            found[key].append(person)
    names = (each.key for each in appellations if each.kind is Kind.NAME)
    alike = {key: people for key in names if (people := worded.get(same_wording(key, grammar)))}
    return alike | found | typed


def _narrator_claim(
    known: Sequence[Person],
    claims: dict[str, list[Person]],
    constraints: Constraints,
    appellations: Sequence[Appellation],
    ties: Ties,
) -> list[Person]:
    """The one who is said to narrate, or else is given the turns tagged "I", or is so named."""
    declared = [person for person in known if person.known and person.known.is_narrator]
    own = {m for each in appellations if each.kind is Kind.NARRATOR for m in each.mentions}
    subjects = ties.usage.subjects
    votes = Counter(key for turn, key in constraints.speakers.items() if subjects[turn] in own)
    labelled = [
        person
        for person in known
        if person.known and 2 * votes[person.known.key] > votes.total() and _speaks(own, subjects)
    ]
    named = [
        person
        for name in _NARRATORS_NAMES
        for key, claimants in claims.items()
        if ties.usage.grammar.gloss(key) == name
        for person in claimants
        if person.known and key not in map(key_of, person.known.found_as)
    ]
    found = [person for person in known if person.known and person.known.found_narrating]
    return [] if constraints.has_no_narrator else (declared or labelled or found or named)[:1]


def _speaks(own: set[int], subjects: Sequence[int]) -> bool:
    return 50 * sum(subject in own for subject in subjects) > len(subjects)


def _hand_over(person: Person, claims: dict[str, list[Person]]) -> list[Appellation]:
    """Give a person's appellations to their claimants, and return those claimed by several."""
    shared = [each for each in person.appellations if len(claims.get(each.key, [])) > 1]
    sole = {
        each: claims[each.key][0]
        for each in person.appellations
        if len(claims.get(each.key, [])) == 1
    }
    for appellation, claimant in sole.items():
        claimant.appellations.append(appellation)
    rest = [each for each in person.appellations if each not in sole and each not in shared]
    weights: Counter[Person] = Counter()
    for appellation, claimant in sole.items():
        if appellation.kind is not Kind.NARRATOR or not _narrates_by_name(claimant):
            weights[claimant] += len(appellation)
    person.appellations = []
    for appellation in rest:
        heirs = [heir for heir in weights if not _contradicts(heir.known, appellation)]
        heirs = list(weights) if len(weights) == 1 else heirs
        heir = max(heirs, key=lambda each: (_fit(each, appellation), weights[each]), default=person)
        heir.appellations.append(appellation)
    return shared


def _narrates_by_name(person: Person) -> bool:
    """Somebody who is said to narrate overrules the guess at the narrator's name."""
    known = person.known
    return bool(known and known.is_narrator and key_of(known.name) not in _NARRATORS_NAMES)


def _contradicts(known: KnownCharacter | None, appellation: Appellation) -> bool:
    said = title_femaleness(appellation.name.title)
    return known is not None and said is not None and known.gender == ("male" if said else "female")


def _fit(person: Person, appellation: Appellation) -> int:
    """How many words of an appellation agree with the best of a known character's names."""
    best = 0
    grammar = appellation.grammar
    for name in (parse_name(typed, grammar) for typed in _typed_names(person)):
        if titles_differ(name.title, appellation.name.title):
            continue
        shared = sum(
            any(part == other or is_pet_name(part, other, grammar) for other in name.parts)
            for part in appellation.name.parts
        )
        if shared and shared >= min(len(name.parts), len(appellation.name.parts)):
            best = max(best, shared + (name.title == appellation.name.title != ""))
    return best


def _adopt(person: Person, known: Sequence[Person], people: Sequence[Person]) -> None:
    """Give a known character whom the text never calls so the unclaimed person whose name fits."""
    for other in remaining(list(people)):
        usual = max(other.appellations, key=len)
        if usual.kind is not Kind.NAME or not (fit := _fit(person, usual)):
            continue
        is_contested = any(each is not person and _fit(each, usual) >= fit for each in known)
        if not is_contested and not _contradicts(person.known, usual):
            person.absorb(other)
            return


def _enlist(person: Person, known: Sequence[Person], ties: Ties) -> None:
    """Give a short name that an imported cast leaves out to the member whom it fits."""
    usual = max(person.appellations, key=len)
    if usual.kind is not Kind.NAME or not person.tagged:
        return
    members = [
        member
        for member in known
        if member.known
        and member.known.in_cast
        and member.appellations
        and _fit(member, usual)
        and not _contradicts(member.known, usual)
        and not clash(ties, person, member)
        and 2 * ties.shared_scenes(person, member) >= min(len(person), len(member))
    ]
    if members:
        max(members, key=lambda member: ties.near(person, member)).absorb(person)


def _share_out(appellation: Appellation, claimants: Sequence[Person], ties: Ties) -> None:
    """Give each mention of a shared alias to the claimant who is otherwise named nearest."""
    firsts = ties.usage.firsts
    places = [[firsts[mention] for mention in person.mentions] for person in claimants]

    def distance(mention: int, claimant: int) -> float:
        after = bisect.bisect(places[claimant], firsts[mention])
        near = places[claimant][max(after - 1, 0) : after + 1]
        return min((abs(place - firsts[mention]) for place in near), default=float("inf"))

    shares = defaultdict(list)
    for mention in appellation.mentions:
        shares[min(range(len(claimants)), key=lambda each: distance(mention, each))].append(mention)
    for claimant, mentions in shares.items():
        claimants[claimant].appellations.append(replace(appellation, mentions=mentions))
