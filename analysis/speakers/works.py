"""Resolve names and speakers inside each work of a collection, and join the results.

A character is in several works only if labels say so, or if the same full name recurs with the
same role: as the narrator, as a speaker, or as somebody who is only mentioned.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from analysis.characters.cast import RANKS
from analysis.document.characters import (
    Attribution,
    Character,
    Constraints,
    KnownCharacter,
    Narration,
    Relation,
    SpeakerPrediction,
    renumbered_doubts,
)
from analysis.document.evidence import Evidence
from analysis.document.language import Grammar
from analysis.document.mentions import PRONOUN
from analysis.document.names import distinct, fold, qualified, spelled, unique_name, unqualified
from analysis.document.person_names import PersonName, is_given_name, parse_name, titles_differ
from analysis.document.spans import Span
from analysis.document.turns import Turn
from analysis.learning.weights import Models
from analysis.readers.document import Section
from analysis.readers.works import Story, works_of
from analysis.speakers.tales import attribute_speakers

_Label = TypeVar("_Label")
# A short name is as good as a full one if it has the same role in half the works, and this many.
_SERIES = 3
_NARRATES, _SPEAKS, _MENTIONED = "narrates", "speaks", "is mentioned"
_UNLABELLED = 2**63  # the keys from here are those of no stored character


def attribute_works(
    evidence: Evidence,
    turns: Sequence[Turn],
    constraints: Constraints,
    models: Models,
    sections: Sequence[Section] = (),
) -> Attribution:
    """Return the ranked characters, the narrators, the referents and the speakers of every work."""
    works = _works(evidence, turns, sections)
    if len(works) < 2:
        return attribute_speakers(evidence, turns, constraints, models, sections).attribution()
    grammar, starts = evidence.words.language.grammar, [work.span.start for work in works]
    firsts = np.searchsorted([turn.span.start for turn in turns], [*starts, works[-1].span.end])
    casts = _known_by_work(constraints, evidence, turns, starts)
    found: dict[int, Attribution] = {}
    parts: dict[int, list[_Part]] = {}

    def read(at: int, known: Sequence[KnownCharacter]) -> None:
        span, (first, end) = works[at].span, firsts[at : at + 2].tolist()
        own, given = evidence.within(span), _within(constraints, known, span, range(first, end))
        inside = [replace(s, span=s.span.clipped(span)) for s in sections if s.span.overlap(span)]
        found[at] = attribute_speakers(own, turns[first:end], given, models, inside).attribution()
        parts[at] = list(_parts(at, found[at], own, span))

    for at, known in enumerate(casts):
        read(at, known)
    groups = _same_people(parts, grammar)
    # A story that mistakes a series' narrator or hero is read again, with what the others tell.
    regulars = [group for group in groups if _is_regular(group, len(works))]
    for at, known in enumerate(casts):
        if told := list(_reminders(regulars, parts[at], constraints, grammar)):
            read(at, list({one.key: one for one in (*known, *told)}.values()))
    return _joined(list(found.values()), _same_people(parts, grammar), works)


def _works(evidence: Evidence, turns: Sequence[Turn], sections: Sequence[Section]) -> list[Story]:
    """The works, cut so that each has words and no turn or mention lies in two."""
    if not any(one.work for one in sections):
        return []
    words = evidence.words
    edges = [int(words.starts[0]), int(words.ends[-1]), *(at for s in sections for at in s.span)]
    body = Span(min(edges), max(edges))
    whole = np.array([*(turn.span for turn in turns), *evidence.mention_spans()]).reshape(-1, 2)
    starts: dict[int, str] = {}
    last = -1
    for title, span in works_of(sections, body):
        start = span.start
        while (held := whole[(whole[:, 0] < start) & (start < whole[:, 1]), 1]).size:
            start = int(held.max())
        if last < (first := int(words.starts.searchsorted(start))) < len(words):
            starts[start], last = title, first
    spans = map(Span._make, pairwise([*starts, body.end]))
    return list(map(Story, starts.values(), spans))


def _known_by_work(
    constraints: Constraints, evidence: Evidence, turns: Sequence[Turn], starts: list[int]
) -> list[list[KnownCharacter]]:
    """A known character is in the works where they were found, and where labels name them."""

    def work_at(offset: int) -> int:
        return max(0, bisect_right(starts, offset) - 1)

    placed: dict[int | None, set[int]] = defaultdict(set)
    for offset, key in (
        *((offset, one.key) for one in constraints.known for offset in one.offsets),
        *((turns[turn].span.start, key) for turn, key in constraints.speakers.items()),
        *((span.start, key) for span, key in constraints.referents.items()),
        *((span.start, key) for span, key in constraints.tellers.items()),
        *constraints.narrators.items(),
        *constraints.recipients.items(),
    ):
        placed[key].add(work_at(offset))
    uses: dict[str, Counter[int]] = defaultdict(Counter)
    for start, end in evidence.mentions[evidence.mentions.forms != PRONOUN].spans(evidence.words):
        uses[fold(spelled(evidence.words.text[start:end]))][work_at(start)] += 1

    casts: list[list[KnownCharacter]] = [[] for _ in starts]
    for one in map(_without_strays, constraints.known):
        is_everywhere = one.is_narrator or not (one.is_person or one.offsets)
        home = set(range(len(starts))) if is_everywhere else _home(one, placed[one.key], uses)
        for at in home:
            # To narrate one work is not to narrate another in which one is named.
            is_named = len(home) > 1 and at in uses[fold(one.name)]
            casts[at].append(replace(one, found_narrating=one.found_narrating and not is_named))
    return casts


def _home(known: KnownCharacter, placed: set[int], uses: Mapping[str, Counter[int]]) -> set[int]:
    """With nothing else to go by, the work that uses their names most. `uses` counts by work."""
    home = placed.union(uses[fold(known.name)] if known.in_cast and not known.offsets else ())
    if not home:
        names = map(fold, distinct([known.name, *known.aliases, *known.found_as]))
        counts = sum((uses[name] for name in names), Counter[int]())
        home.add(max(counts, key=counts.__getitem__, default=0))
    # A name that people give them may be one from another work.
    for counts in (uses[fold(alias)] for alias in known.aliases):
        if counts and not home & counts.keys():
            home.add(max(counts, key=counts.__getitem__))
    return home


def _without_strays(known: KnownCharacter) -> KnownCharacter:
    """One who was found when the book was taken for one work has names from other stories."""
    if known.offsets or not known.is_person:
        return known
    own = {word for name in (known.name, *known.found_as[:1]) for word in fold(name).split()}
    kept = (name for name in known.found_as if {*fold(name).split()[-1:]} & own)
    return replace(known, found_as=tuple(kept))


def _within(
    constraints: Constraints, known: Sequence[KnownCharacter], work: Span, turns: range
) -> Constraints:
    def from_here(labels: Mapping[int, _Label]) -> dict[int, _Label]:
        return {at: key for at, key in labels.items() if work.start <= at < work.end}

    def on_spans(labels: Mapping[Span, _Label]) -> dict[Span, _Label]:
        return {span: key for span, key in labels.items() if work.start <= span.start < work.end}

    return replace(
        constraints,
        known=tuple(known),
        speakers={at - turns.start: key for at, key in constraints.speakers.items() if at in turns},
        referents=on_spans(constraints.referents),
        tellers=on_spans(constraints.tellers),
        narrators=from_here(constraints.narrators),
        recipients=from_here(constraints.recipients),
    )


@dataclass(frozen=True, eq=False)
class _Part:
    """A character as they are in one work."""

    work: int
    index: int  # in that work's attribution
    character: Character
    name: PersonName
    role: str
    mentions: int


def _parts(at: int, found: Attribution, evidence: Evidence, work: Span) -> Iterator[_Part]:
    speakers = {prediction.speaker for prediction in found.predictions}
    offsets, grammar = (
        evidence.words.starts[evidence.mentions.firsts],
        evidence.words.language.grammar,
    )
    for index, one in enumerate(found.characters):
        own = offsets[found.referents == index]
        is_reminded = (one.key or 0) >= _UNLABELLED
        placed = replace(
            one,
            offsets=(int(own[len(own) // 2]) if len(own) else work.start,),
            key=None if is_reminded else one.key,
        )
        is_named = (one.is_named or is_reminded) and one.is_person
        name = _printed_name(one, grammar) if is_named else PersonName("", ())
        role = _NARRATES if one.is_narrator else _SPEAKS if index in speakers else _MENTIONED
        yield _Part(at, index, placed, name, role, len(own))


def _printed_name(character: Character, grammar: Grammar) -> PersonName:
    """Their name, or if people have renamed them, the fullest by which other works know them."""
    name = unqualified(character.name)
    is_renamed = character.key is not None and name not in character.found_as
    printed = [one for one in character.found_as if is_renamed and one[:1].isupper()]
    usual, *others = (parse_name(one, grammar) for one in printed or [name])
    fuller = (one for one in others if set(usual.parts) <= set(one.parts))
    return max([usual, *fuller], key=lambda one: len(one.parts))


def _same_people(by_work: Mapping[int, list[_Part]], grammar: Grammar) -> list[list[_Part]]:
    """Group the parts of each person. A known character's come first, and then the fullest name."""
    parts, works = [part for own in by_work.values() for part in own], len(by_work)
    surnames = {(one.role, *one.name.parts[-1:], one.work) for one in parts if one.name.parts}
    recurring = Counter((role, surname) for role, surname, _ in surnames)

    def is_same(first: _Part, other: _Part) -> bool:
        name, genders = other.name, {first.character.gender, other.character.gender}
        if first.role != other.role or genders >= {"female", "male"}:
            return False
        if "mrs" in (first.name.title, name.title) and titles_differ(first.name.title, name.title):
            return False
        if len(name.parts) > 1:
            return name.parts == first.name.parts
        if other.role == _NARRATES and not is_given_name(name.parts[0], grammar):
            return True
        in_series = recurring[other.role, name.parts[0]] >= max(_SERIES, works / 2)
        return in_series and other.role != _MENTIONED

    groups: list[list[_Part]] = []
    by_key: dict[int, list[_Part]] = {}
    by_surname: dict[tuple[str, ...], list[list[_Part]]] = defaultdict(list)
    for part in sorted(
        parts, key=lambda one: (one.character.key is None, -len(one.name.parts), -one.mentions)
    ):
        key, namesakes = part.character.key, by_surname[part.name.parts[-1:]]
        group = by_key.get(key) if key is not None else None
        if key is None and part.name.parts:
            free = (one for one in namesakes if all(each.work != part.work for each in one))
            group = next((one for one in free if any(is_same(each, part) for each in one)), None)
        if group is None:
            groups.append(group := [])
            namesakes.append(group)
        group.append(part)
        if key is not None:
            by_key[key] = group
    return sorted(groups, key=lambda group: -sum(part.mentions for part in group))


def _is_regular(group: list[_Part], works: int) -> bool:
    """Whether this person speaks or narrates all through a series."""
    active = sum(part.role != _MENTIONED and bool(part.name.parts) for part in group)
    return active >= max(_SERIES, works / 2)


def _reminders(
    regulars: Sequence[list[_Part]], own: list[_Part], constraints: Constraints, grammar: Grammar
) -> Iterator[KnownCharacter]:
    """The regulars whom one work has divided in two, or has not recognised as its narrator."""
    present = {part for group in regulars for part in group}.intersection(own)
    known = {one.key: one for one in constraints.known}
    may_narrate = not constraints.has_no_narrator and not any(k.is_narrator for k in known.values())
    narrators = [part for part in own if part.role == _NARRATES]
    for number, group in enumerate(regulars):
        first, surname = group[0].character, group[0].name.parts[-1:]
        uses = Counter(name for part in group for name in part.character.found_as)
        names = [n for n in uses if uses[n] > 1 and parse_name(n, grammar).parts[-1:] == surname]
        here = next((part for part in group if part in present), None)
        doubles = [p for p in own if p not in present and p.character.name in names]
        narrates = False
        if may_narrate and len(narrators) == 1 and present - {here} and _mostly_narrates(group):
            narrator = narrators[0]
            if narrator is here:
                # Their "I" may have been joined with somebody else's full name.
                full = (
                    parse_name(n, grammar).parts for n in here.character.found_as if n[0].isupper()
                )
                narrates = any(parts[1:] and parts[-1:] != surname for parts in full)
            elif narrator not in present and narrator.character.key is None:
                namesakes = [*doubles, *filter(None, [here])]
                is_seen = any(part.role != _MENTIONED for part in namesakes)
                narrates = not is_seen and bool(namesakes or not narrator.name.parts)
        if narrates or (here and any(p.character.key is None for p in doubles)):
            one = known.get(first.key or 0) or KnownCharacter(_UNLABELLED + number, first.name)
            yield replace(one, found_as=tuple(names), is_narrator=narrates or one.is_narrator)


def _mostly_narrates(group: list[_Part]) -> bool:
    return 2 * sum(part.role == _NARRATES for part in group) > len(group)


def _joined(
    found: Sequence[Attribution], groups: Sequence[list[_Part]], works: Sequence[Story]
) -> Attribution:
    # The last place of each is for -1, which is nobody.
    numbers = [np.full(len(one.characters) + 1, -1, dtype=np.int32) for one in found]
    for number, group in enumerate(groups):
        for part in group:
            numbers[part.work][part.index] = number

    predictions: list[SpeakerPrediction] = []
    narrations: list[Narration] = []
    queue: list[tuple[float, int]] = []
    for one, table, work in zip(found, numbers, works, strict=True):
        who: dict[int | None, int] = dict(enumerate(table.tolist()))
        for predicted in one.predictions:
            if predicted.review_rank:
                # Each work keeps its own order, and gets its share of every part of the queue.
                queue.append((predicted.review_rank / len(one.predictions), len(predictions)))
            predictions.append(
                replace(
                    predicted,
                    speaker=who.get(predicted.speaker),
                    addressee=who.get(predicted.addressee),
                    runners_up=tuple((who[other], p) for other, p in predicted.runners_up),
                    listeners=tuple((who[other], p) for other, p in predicted.listeners),
                )
            )
        cuts = [work.span.start, *(each.span.start for each in one.narrations[1:]), work.span.end]
        narrations += [
            Narration(Span(*span), who.get(each.narrator), who.get(each.recipient))
            for each, span in zip(one.narrations, pairwise(cuts), strict=False)
        ]
    for rank, (_, turn) in enumerate(sorted(queue), start=1):
        predictions[turn] = replace(predictions[turn], review_rank=rank)
    referents = [table[one.referents] for one, table in zip(found, numbers, strict=True)]
    characters = _named(groups, works)
    return Attribution(
        characters,
        np.concatenate(referents),
        tuple(predictions),
        tuple(narrations),
        relations=_joined_relations(found, numbers),
        doubts=tuple(
            doubt
            for one, table in zip(found, numbers, strict=True)
            for doubt in renumbered_doubts(one.doubts, dict(enumerate(table.tolist())))
        ),
    )


def _joined_relations(
    found: Sequence[Attribution], numbers: Sequence[np.ndarray]
) -> tuple[Relation, ...]:
    """Of a relation that several works show, the surest."""
    relations = (
        each.between(*table[[each.character, each.relative]].tolist())
        for one, table in zip(found, numbers, strict=True)
        for each in one.relations
    )
    by_confidence = sorted(relations, key=lambda each: each.confidence)
    return tuple({(e.character, e.relative, e.kind): e for e in by_confidence}.values())


def _named(groups: Sequence[list[_Part]], works: Sequence[Story]) -> tuple[Character, ...]:
    """One character for each group. Namesakes have their work's title after their name."""
    characters = list(map(_whole, groups))
    by_name = Counter(fold(unqualified(one.name)) for one in characters if not one.is_in_reserve)
    taken = {fold(one.name) for one in characters if one.key is not None}
    for at in sorted(range(len(groups)), key=lambda at: characters[at].is_in_reserve):
        one, group = characters[at], groups[at]
        if one.key is None:
            title, name = works[group[0].work].title, one.name
            is_shared = by_name[fold(unqualified(name))] > 1 - one.is_in_reserve
            name = qualified(name, title) if is_shared and title and len(group) == 1 else name
            characters[at] = replace(one, name=unique_name(name, taken))
    return tuple(characters)


def _whole(group: list[_Part]) -> Character:
    parts = [part.character for part in sorted(group, key=lambda part: -part.mentions)]
    surest = max(parts, key=lambda one: one.gender_confidence)
    return replace(
        group[0].character,
        found_as=tuple(distinct(name for one in parts for name in one.found_as)),
        gender=surest.gender,
        gender_confidence=surest.gender_confidence,
        is_narrator=any(one.is_narrator for one in parts),
        rank=min((one.rank for one in parts), key=RANKS.index),
        offsets=tuple(sorted(offset for one in parts for offset in one.offsets)),
    )
