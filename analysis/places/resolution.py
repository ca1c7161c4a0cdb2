"""Decide over the whole book which names are places, and which of them mean the same place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from analysis.characters.people import OATHS
from analysis.document.characters import Attribution, Character, Constraints
from analysis.document.evidence import Evidence
from analysis.document.language import Grammar
from analysis.document.mentions import NAME, TIME, TYPES
from analysis.document.names import LONGEST_NAME, fold, spelled, unique_name
from analysis.document.person_names import commonest_spelling, parse_name
from analysis.mentions.locatives import may_be_located
from analysis.readers.document import Section

PLACE_TYPES = ("GPE", "LOC", "FAC")
# "Netherfield" is short for "Netherfield Park", as "Oxford" is not for "Oxford Street".
_SEATS = frozenset("abbey castle court farm grange hall house lodge manor park priory inn".split())
_LONGEST = 7  # words
# Where a namesake is mentioned so many times as often, the place is the tagger's slip.
_STRAY = 30

_SIDE = re.compile(r"(INT|EXT|EST|I/E|E/I)(ERIOR)?\b", re.IGNORECASE)
_AS_BEFORE = re.compile(r"(the )?same\b|another\b|continuous$", re.IGNORECASE)


def add_places(found: Attribution, evidence: Evidence, constraints: Constraints) -> Attribution:
    """Return the attribution with the places after the characters, and their mentions resolved."""
    entities, referents = list(found.characters), found.referents.copy()
    names = _names(evidence, referents < 0, constraints)
    grammar = evidence.words.language.grammar
    borne = _words_of_names(found, grammar)
    places = {
        key: name
        for key, name in names.items()
        if name.is_place
        and grammar.gloss(key) not in OATHS
        and borne[key] < _STRAY * len(name.mentions)
    }
    claims = _claims(entities, constraints, grammar)
    people = {
        place_key(alias, grammar) for one in entities if one.key is None for alias in one.found_as
    }
    for key in claims.keys() & names.keys():
        if not entities[claims[key]].is_person or key in places:
            places[key] = names[key]
    taken = {fold(one.name) for one in entities}
    for keys in _clusters(
        {key: place for key, place in places.items() if key not in people}, claims
    ):
        group = [places[key] for key in keys]
        index = next((claims[key] for key in keys if key in claims), len(entities))
        spellings = tuple(commonest_spelling(name.spellings)[:LONGEST_NAME] for name in group)
        if index == len(entities):
            name = unique_name(spellings[0], taken)
            entities.append(Character(name, is_person=False, type=_type(group)))
        entities[index] = replace(entities[index], found_as=(*entities[index].found_as, *spellings))
        referents[[mention for name in group for mention in name.mentions]] = index
    return replace(found, characters=tuple(entities), referents=referents)


def add_settings(
    found: Attribution,
    constraints: Constraints,
    scenes: Iterable[tuple[str, str]],
    grammar: Grammar,
) -> Attribution:
    """Return the attribution with a place for each setting in a script's scene headings.

    `scenes` are pairs of title and setting. A setting may share a person's name.
    """
    entities = list(found.characters)
    known = {one.key: (one.name, *one.aliases, *one.found_as) for one in constraints.known}
    places = {
        place_key(name, grammar): index
        for index, one in enumerate(entities)
        if not one.is_person
        for name in (*one.found_as, *known.get(one.key or 0, ()))
    }
    taken = {fold(one.name) for one in entities}
    for title, setting in (scene for scene in scenes if scene[1]):
        index = places.setdefault(place_key(setting, grammar), len(entities))
        if index == len(entities):
            kind = "LOC" if "EXT" in title[:4].upper() else "FAC"
            entities.append(Character(unique_name(setting, taken), is_person=False, type=kind))
        if setting not in (own := entities[index].found_as):
            entities[index] = replace(entities[index], found_as=(*own, setting))
    return replace(found, characters=tuple(entities))


def scene_settings(scenes: Iterable[Section], *, is_screenplay: bool) -> Iterator[str]:
    """Yield each scene's setting from its title and the place in it; empty if that is unknown.

    "The same" is where the last scene was, and so is a shot or a title within a film's scene.
    """
    last = ""
    for title, place in ((scene.title, scene.place) for scene in scenes):
        if not (_AS_BEFORE.match(place) or (is_screenplay and not _SIDE.search(title))):
            last = place[:LONGEST_NAME] if place.strip(" -") else ""
        yield last


def place_key(name: str, grammar: Grammar) -> str:
    """Return the form that all spellings of a place's name share."""
    plain = grammar.without_article(" ".join(fold(name).replace("-", " ").split()))
    return re.sub(r"^saint ", "st ", plain).removesuffix("'s")


@dataclass(eq=False)
class _PlaceName:
    mentions: list[int] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    located: int = 0

    @property
    def is_place(self) -> bool:
        """The tagger takes many a house for a person, but nobody is at or in a person."""
        uses, votes = len(self.mentions), sum(self.types[kind] for kind in PLACE_TYPES)
        is_other = 2 * (self.types["VEH"] + self.types["ORG"]) > uses
        return 2 * votes > uses or (self.located > 1 and 4 * self.located > uses and not is_other)


def _names(
    evidence: Evidence, is_free: NDArray[np.bool_], constraints: Constraints
) -> dict[str, _PlaceName]:
    words, mentions = evidence.words, evidence.mentions
    names: dict[str, _PlaceName] = defaultdict(_PlaceName)
    grammar = words.language.grammar
    is_name = (mentions.forms == NAME) & (mentions.types != TIME)
    for mention in np.flatnonzero(is_free & is_name).tolist():
        first, last = int(mentions.firsts[mention]), int(mentions.lasts[mention])
        if last - first >= _LONGEST or words.span(first, last) in constraints.referents:
            continue
        has_article = first < last and words.lower[first] == "the"
        # In "dear old England" the name starts with its capital.
        capitals = [w for w in range(first + has_article, last + 1) if words.forms[w][0].isupper()]
        if not capitals:
            continue
        nouns = (w for w in range(first, capitals[0]) if words.forms[w] in grammar.place_nouns)
        start = next(nouns, capitals[0])
        spelling = spelled(words.text[slice(*words.span(start, last))])
        key = place_key(spelling, grammar)
        if len(key) > 1 and parse_name(key, grammar).title not in ("mr", "mrs", "miss"):
            name = names[key]
            name.mentions.append(mention)
            article = words.article(first)
            name.spellings[article * (has_article and start == first + 1) + spelling] += 1
            name.types[TYPES[mentions.types[mention]]] += 1
            name.located += may_be_located(words, first)
    return dict(names)


def _words_of_names(found: Attribution, grammar: Grammar) -> Counter[str]:
    """How often the people with each given name and surname are mentioned."""
    uses, borne = Counter(found.referents.tolist()), Counter[str]()
    for index, one in enumerate(found.characters):
        if one.is_person and one.is_named:
            names = [parse_name(place_key(name, grammar), grammar) for name in one.found_as]
            words = {word for name in names for word in name.parts}
            borne.update(dict.fromkeys(words, uses[index]))
    return borne


def _claims(
    entities: Sequence[Character], constraints: Constraints, grammar: Grammar
) -> dict[str, int]:
    """The entity to which labels give each name. What people typed outranks what was found."""
    indices = {entity.key: index for index, entity in enumerate(entities)}
    known = [(indices[one.key], one) for one in constraints.known]
    found = {place_key(name, grammar): index for index, one in known for name in one.found_as}
    return found | {
        place_key(name, grammar): index for index, one in known for name in (one.name, *one.aliases)
    }


def _clusters(places: dict[str, _PlaceName], claims: dict[str, int]) -> list[list[str]]:
    """Each place's keys, the commonest first."""
    seats = defaultdict(list)
    for key in places:
        short, _, last = key.rpartition(" ")
        if last in _SEATS and short:
            seats[short].append(key)
            # "The Court" is not short for a rarer "Holborn Court".
            if last in places and len(places[last].mentions) <= len(places[key].mentions):
                seats[last].append(key)
    heads = {key: key for key in places}
    for short, (long, *others) in seats.items():
        if short in places and not others and not (short in claims and long in claims):
            joined, head = (long, short) if short in claims else (short, long)
            heads[joined] = head
    clusters = defaultdict(list)
    for key in sorted(places, key=lambda key: -len(places[key].mentions)):
        head = heads[heads[key]]
        clusters[claims.get(key, claims.get(head, head))].append(key)
    return list(clusters.values())


def _type(group: Sequence[_PlaceName]) -> str:
    votes = sum((name.types for name in group), Counter[str]())
    # One that the tagger only ever took for a person is most often a house.
    return max(reversed(PLACE_TYPES), key=lambda kind: votes[kind])
