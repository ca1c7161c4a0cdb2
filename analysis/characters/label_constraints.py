"""Learn names from speaker labels: whoever is given a turn tagged "said Grey" is Grey."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from analysis.characters.alias_evidence import AliasEvidence
from analysis.characters.alias_resolution import cannot_link
from analysis.characters.aliases import Alias, AliasKind
from analysis.characters.people import Person, remaining
from analysis.document.characters import Constraints, KnownCharacter
from analysis.document.language import Grammar
from analysis.document.person_names import (
    alias_key,
    is_nickname,
    parse_name,
    same_wording,
    title_femaleness,
    titles_differ,
)

_NARRATORS_NAMES = ("narrator", "narr")  # keys; the second is PDNC's

_AGREEMENT = 0.8  # of the labels on one tag, which allows for a tag that was misread
# One label may be a slip, so it takes more to overrule the book or an earlier run.
_FOR_NAME, _FOR_DESCRIPTION, _AGAINST_LAST_RUN, _AGAINST_BOOK = 1, 2, 2, 3


def apply_known_characters(
    people: list[Person],
    appellations: Sequence[Alias],
    constraints: Constraints,
    ties: AliasEvidence,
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
        is_nameless = all(each.kind is AliasKind.NARRATOR for each in person.appellations)
        if is_nameless and (person.appellations or (person.known and person.known.in_cast)):
            _adopt(person, known, people)
    for person in remaining(people):
        _enlist(person, known, ties)
    for appellation in shared:
        _share_out(appellation, claims[appellation.key], ties)
    return known + remaining(people)


def apply_speaker_labels(
    people: list[Person], speakers: Mapping[int, int], ties: AliasEvidence
) -> list[Person]:
    """The known characters, with what the labels give them, and then the others who are left."""
    known = {person.known.key: person for person in people if person.known}
    bearer = {each: person for person in people for each in person.appellations}
    for appellation, votes in _votes(speakers, ties).items():
        ((key, labels),) = votes.most_common(1)
        speaker, holder = known.get(key), bearer.get(appellation)
        if not speaker or not holder or speaker is holder or labels < _AGREEMENT * votes.total():
            continue
        moved = Person(_along_with(appellation, holder))
        if _may_take(speaker, moved, holder, ties) and labels >= _needed(
            speaker, moved, holder, ties
        ):
            holder.appellations = [
                each for each in holder.appellations if each not in moved.appellations
            ]
            bearer |= dict.fromkeys(moved.appellations, speaker)
            speaker.absorb(moved)
    return [*known.values(), *remaining([person for person in people if not person.known])]


def _typed_names(person: Person) -> tuple[str, ...]:
    return (person.known.name, *person.known.aliases) if person.known else ()


def _claims(
    known: Sequence[Person], appellations: Sequence[Alias], grammar: Grammar
) -> dict[str, list[Person]]:
    """Who claims each key: by a name or an alias, or failing that by what was found before.

    Last comes a name that is typed with another form of its title, or without its accents.
    """
    typed, found, worded = defaultdict(list), defaultdict(list), defaultdict(list)
    for person in known:
        for wording in {same_wording(name, grammar) for name in _typed_names(person)}:
            worded[wording].append(person)
        for key in dict.fromkeys(alias_key(name, grammar) for name in _typed_names(person)):
            typed[key].append(person)
        found_as = person.known.found_as if person.known else ()
        for key in dict.fromkeys(alias_key(name, grammar) for name in found_as):
            found[key].append(person)
    names = (each.key for each in appellations if each.kind is AliasKind.NAME)
    alike = {key: people for key in names if (people := worded.get(same_wording(key, grammar)))}
    return alike | found | typed


def _narrator_claim(
    known: Sequence[Person],
    claims: dict[str, list[Person]],
    constraints: Constraints,
    appellations: Sequence[Alias],
    ties: AliasEvidence,
) -> list[Person]:
    """The one who is said to narrate, or else is given the turns tagged "I", or is so named."""
    declared = [person for person in known if person.known and person.known.is_narrator]
    own = {m for each in appellations if each.kind is AliasKind.NARRATOR for m in each.mentions}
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
        if person.known and key not in map(alias_key, person.known.found_as)
    ]
    found = [person for person in known if person.known and person.known.found_narrating]
    return [] if constraints.has_no_narrator else (declared or labelled or found or named)[:1]


def _speaks(own: set[int], subjects: Sequence[int]) -> bool:
    return 50 * sum(subject in own for subject in subjects) > len(subjects)


def _hand_over(person: Person, claims: dict[str, list[Person]]) -> list[Alias]:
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
        if appellation.kind is not AliasKind.NARRATOR or not _narrates_by_name(claimant):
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
    return bool(known and known.is_narrator and alias_key(known.name) not in _NARRATORS_NAMES)


def _contradicts(known: KnownCharacter | None, appellation: Alias) -> bool:
    said = title_femaleness(appellation.name.title)
    return known is not None and said is not None and known.gender == ("male" if said else "female")


def _fit(person: Person, appellation: Alias) -> int:
    """How many words of an appellation agree with the best of a known character's names."""
    best = 0
    grammar = appellation.grammar
    for name in (parse_name(typed, grammar) for typed in _typed_names(person)):
        if titles_differ(name.title, appellation.name.title):
            continue
        shared = sum(
            any(part == other or is_nickname(part, other, grammar) for other in name.parts)
            for part in appellation.name.parts
        )
        if shared and shared >= min(len(name.parts), len(appellation.name.parts)):
            best = max(best, shared + (name.title == appellation.name.title != ""))
    return best


def _adopt(person: Person, known: Sequence[Person], people: Sequence[Person]) -> None:
    """Give a known character whom the text never calls so the unclaimed person whose name fits."""
    for other in remaining(list(people)):
        usual = max(other.appellations, key=len)
        if usual.kind is not AliasKind.NAME or not (fit := _fit(person, usual)):
            continue
        is_contested = any(each is not person and _fit(each, usual) >= fit for each in known)
        if not is_contested and not _contradicts(person.known, usual):
            person.absorb(other)
            return


def _enlist(person: Person, known: Sequence[Person], ties: AliasEvidence) -> None:
    """Give a short name that an imported cast leaves out to the member whom it fits."""
    usual = max(person.appellations, key=len)
    if usual.kind is not AliasKind.NAME or not person.tagged:
        return
    members = [
        member
        for member in known
        if member.known
        and member.known.in_cast
        and member.appellations
        and _fit(member, usual)
        and not _contradicts(member.known, usual)
        and not cannot_link(ties, person, member)
        and 2 * ties.shared_scenes(person, member) >= min(len(person), len(member))
    ]
    if members:
        max(members, key=lambda member: ties.near(person, member)).absorb(person)


def _share_out(appellation: Alias, claimants: Sequence[Person], ties: AliasEvidence) -> None:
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


def _votes(speakers: Mapping[int, int], ties: AliasEvidence) -> dict[Alias, Counter[int]]:
    votes: dict[Alias, Counter[int]] = defaultdict(Counter)
    for turn, key in sorted(speakers.items()):
        appellation = ties.used.get(ties.usage.subjects[turn])
        if appellation and appellation.kind is not AliasKind.NARRATOR:
            votes[appellation][key] += 1
    return votes


def _along_with(appellation: Alias, holder: Person) -> list[Alias]:
    """The tag's wording, and the rest of an unknown person who is mostly called in that way."""
    if holder.known or holder.has(AliasKind.NARRATOR):
        return [appellation]
    is_aside = appellation.is_epithet and not _are_epithets(holder.appellations)
    is_minor = 4 * appellation.tagged < holder.tagged
    return [appellation] if is_aside or is_minor else list(holder.appellations)


def _may_take(speaker: Person, moved: Person, holder: Person, ties: AliasEvidence) -> bool:
    # That would rename a character for whoever mistypes their name.
    is_listed = bool(speaker.appellations) or bool(speaker.known and speaker.known.in_cast)
    if not is_listed and not _are_epithets(moved.appellations):
        return False
    if holder.known:
        typed = (holder.known.name, *holder.known.aliases)
        pinned = {alias_key(name, ties.usage.grammar) for name in typed}
        if any(each.key in pinned for each in moved.appellations):
            return False
    labelled = speaker.known.gender if speaker.known else None
    if labelled in ("female", "male"):
        if moved.is_male if labelled == "female" else moved.is_female:
            return False
    elif speaker.differs_in_gender(moved):
        return False
    # "The man" of one scene is not the man of every other.
    is_steady = not speaker.appellations or 2 * ties.near(moved, speaker) >= len(moved)
    return is_steady or not _are_epithets(moved.appellations)


def _needed(speaker: Person, moved: Person, holder: Person, ties: AliasEvidence) -> int:
    if cannot_link(ties, speaker, moved):
        return _AGAINST_BOOK
    if holder.known:
        return _AGAINST_LAST_RUN
    return _FOR_DESCRIPTION if _are_epithets(moved.appellations) else _FOR_NAME


def _are_epithets(appellations: Sequence[Alias]) -> bool:
    return all(each.is_epithet for each in appellations)
