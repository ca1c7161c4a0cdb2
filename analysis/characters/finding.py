"""Find a book's characters, and the mentions that name them."""

import numpy as np

from analysis.characters.addresses import weigh_addresses
from analysis.characters.answering import join_answering
from analysis.characters.appellations import Kind, gather_appellations
from analysis.characters.clustering import cluster_names
from analysis.characters.descriptions import add_described, is_role
from analysis.characters.known import apply_known
from analysis.characters.naming import LONGEST_NAME, display_name, unique_name
from analysis.characters.narrator import find_narrator, narrators_names, weigh_narrator
from analysis.characters.people import Person, remaining
from analysis.characters.pronouns import weigh_genders
from analysis.characters.taught import apply_speakers
from analysis.characters.ties import Ties
from analysis.characters.usage import Usage
from analysis.document.characters import Cast, Character, Constraints
from analysis.document.names import fold

_LABELLED_FEMALENESS = {"female": 1.0, "male": 0.0}
_LEAST_CONFIDENCE = 0.6  # below which a gender is a guess, and is given as unknown


def find_cast(usage: Usage, constraints: Constraints) -> Cast:
    """The known characters in their order, and then the others, the most mentioned first."""
    evidence = usage.evidence
    appellations = gather_appellations(usage)
    weigh_genders(usage, appellations)
    ties = Ties(usage, appellations)
    people = cluster_names(appellations, ties)
    if not constraints.has_no_narrator and (narrator := find_narrator(appellations)):
        weigh_narrator(narrator, ties)
        for person in narrators_names(narrator, people, ties):
            narrator.absorb(person)
        people = remaining([narrator, *people])
    people = join_answering(add_described(people, appellations, ties), ties)
    people = apply_known(people, appellations, constraints, ties)
    people = apply_speakers(people, constraints.speakers, ties)
    weigh_addresses(people, constraints.speakers, usage)

    owners = np.full(len(evidence.mentions), -1, dtype=np.int32)
    for index, person in enumerate(people):
        owners[person.mentions] = index
    if constraints.referents:
        by_key = {person.known.key: index for index, person in enumerate(people) if person.known}
        for mention, span in enumerate(evidence.mention_spans()):
            if span in constraints.referents:
                key = constraints.referents[span]
                owners[mention] = -1 if key is None else by_key[key]
    taken = {fold(known.name) for known in constraints.known}
    return Cast(tuple(_character(person, taken) for person in people), owners)


def _character(person: Person, taken: set[str]) -> Character:
    known = person.known
    name = known.name if known else unique_name(display_name(person.appellations), taken)
    by_use = sorted(person.appellations, key=len, reverse=True)
    printed = [each.printed for each in by_use if each.kind is not Kind.NARRATOR]
    femaleness = person.femaleness
    confidence = max(femaleness, 1 - femaleness)
    gender = "female" if femaleness > 0.5 else "male"
    is_sure = confidence >= _LEAST_CONFIDENCE
    is_named = person.is_named
    return Character(
        name=name,
        found_as=tuple(alias for alias in printed if len(alias) <= LONGEST_NAME),
        gender=gender if is_sure else "unknown",
        gender_confidence=confidence if is_sure else 0.0,
        femaleness=_LABELLED_FEMALENESS.get((known and known.gender) or "", femaleness),
        is_named=is_named or not person.appellations,
        is_role=not is_named and bool(person.appellations) and is_role(person.appellations),
        is_narrator=person.has(Kind.NARRATOR) or bool(known and known.is_narrator),
        is_narrators_own=bool(by_use) and by_use[0].grammar.gloss(name.partition(" ")[0]) == "my",
        in_cast=bool(known and known.in_cast),
        is_person=not known or known.is_person,
        key=known.key if known else None,
    )
