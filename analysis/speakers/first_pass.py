"""A first cast and a first speaker for each turn, from speech tags and turn-taking."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from analysis.quotations.speech_verbs import TAG_VERBS
from analysis.quotations.turns import Turn
from analysis.spans import Span

Gender = Literal["female", "male", "unknown"]
Cue = Literal["explicit", "anaphoric", "implicit"]

NARRATOR = "Narrator"
_FEMALE = ("mrs", "miss", "ms", "lady", "madame", "aunt", "queen", "she", "her")
_MALE = ("mr", "sir", "lord", "monsieur", "uncle", "king", "he", "his", "him")
_GENDERS: dict[str, Gender] = {
    **dict.fromkeys(_FEMALE, "female"),
    **dict.fromkeys(_MALE, "male"),
}
_WORD = r"(?!(?:The|Then|And|But|He|She|It|They|We|You|So|When|As)\b)[A-ZÀ-Þ][a-zß-ÿ][\w-]*"
_NAME = rf"(?:(?:Mrs?|Ms|Dr|St)\.\s+)?{_WORD}(?:\s{{1,2}}{_WORD}){{0,2}}"
_SUBJECT = rf"(?P<who>{_NAME}|[Hh]e|[Ss]he|I)\b(?!['’]s)"
_VERB = rf"(?:{'|'.join(sorted(TAG_VERBS))}|told|went\s+on)\b"
_TAG_FORMS = (rf"{_VERB}\s+(?:the\s+)?{_SUBJECT}", rf"(?:[Tt]he\s+)?{_SUBJECT}\s+{_VERB}")
_TAGS_AFTER = [re.compile(rf"[^\w\n]*+\n?[^\w\n]*+{form}") for form in _TAG_FORMS]
_TAG_BEFORE = re.compile(rf"\b{_TAG_FORMS[1]}[^.!?\"“”]*[,:]\s*\W\s?$")
_PRONOUN = re.compile(r"[^\"“‘«]*?\b([Ss]he|[Hh](?:er|e|is|im))\b")

# A tag, or the pronoun that takes up a name, lies within about a line of text.
_REACH = 80
# More narration than this, about two paragraphs, ends a conversation.
_LONGEST_PAUSE = 1000
# These rank the cues by how far they can be trusted; they are not calibrated.
_CONFIDENCE: dict[Cue, float] = {"explicit": 0.95, "anaphoric": 0.6, "implicit": 0.5}


@dataclass(frozen=True)
class Person:
    name: str
    aliases: tuple[str, ...]
    gender: Gender
    mentions: tuple[Span, ...]


@dataclass(frozen=True)
class Guess:
    speaker: str | None
    confidence: float
    cue: Cue


def guess(
    text: str, body: Span, turns: Sequence[Turn], confirmed: Mapping[int, str]
) -> tuple[list[Person], list[Guess]]:
    """The speaking cast and a guess per turn; `confirmed` maps turns to names people gave them."""
    tags = [_tag_subject(text, body, turn) for turn in turns]
    names = Counter(tag for tag in tags if tag and tag not in _GENDERS)
    cast = _cast(text, body, names, set(confirmed.values()))
    people = {alias: person for person in cast for alias in (person.name, *person.aliases)}

    guesses = []
    recent: list[Person] = []
    for index, (turn, tag) in enumerate(zip(turns, tags, strict=True)):
        if index and turn.span.start - turns[index - 1].span.end > _LONGEST_PAUSE:
            recent = recent[1:2] + recent[:1]
        cue: Cue = "implicit" if tag is None else "anaphoric" if tag in _GENDERS else "explicit"
        speaker = people.get(confirmed.get(index) or tag or "") or _next_to_speak(recent, tag)
        if speaker is None:
            guesses.append(Guess(None, 0.0, cue))
            continue
        guesses.append(Guess(speaker.name, 1.0 if index in confirmed else _CONFIDENCE[cue], cue))
        recent = [speaker, *(person for person in recent if person is not speaker)]
    return cast, guesses


def _tag_subject(text: str, body: Span, turn: Turn) -> str | None:
    """The name, or the lower-case pronoun, in the turn's "said Ada" or "she said"."""
    matches = [
        pattern.match(text, stretch.end, min(body.end, stretch.end + _REACH))
        for stretch in turn.stretches
        for pattern in _TAGS_AFTER
    ]
    start = turn.span.start
    matches.append(_TAG_BEFORE.search(text, max(body.start, start - _REACH), start))
    who = next((" ".join(match["who"].split()) for match in matches if match), None)
    if who in ("He", "She"):
        return who.lower()
    return NARRATOR if who == "I" else who


def _next_to_speak(recent: Sequence[Person], pronoun: str | None) -> Person | None:
    """The last speaker but one, or the nearest other whom the pronoun fits."""
    if pronoun is None:
        return recent[1] if len(recent) > 1 else None
    candidates = (*recent[1:2], *recent[:1], *recent[2:])
    fitting = (_GENDERS[pronoun], "unknown")
    return next((p for p in candidates if p.gender in fitting and p.name != NARRATOR), None)


def _cast(text: str, body: Span, tagged: Counter[str], confirmed: set[str]) -> list[Person]:
    """One person per name, with "Ada" joined to "Ada Quill" if she is the only Ada."""
    names = [*tagged, *sorted(confirmed - set(tagged))]
    longer: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if " " in name:
            longer[name.split()[0]].append(name)
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        joins = len(longer[name]) == 1 and not {name, *longer[name]} <= confirmed
        groups[longer[name][0] if joins else name].append(name)

    found: dict[str, list[Span]] = defaultdict(list)
    for match in re.compile(rf"\b{_NAME}").finditer(text, *body):
        found[" ".join(match[0].split())].append(Span(*match.span()))
    cast = []
    for group in groups.values():
        name, *aliases = sorted(group, key=lambda form: (form not in confirmed, -len(form)))
        mentions = tuple(sorted(span for form in group for span in found[form]))
        cast.append(Person(name, tuple(aliases), _gender(text, name, mentions), mentions))
    return cast


def _gender(text: str, name: str, mentions: Sequence[Span]) -> Gender:
    """From the title, or else from the pronouns that follow the name."""
    if titled := _GENDERS.get(name.partition(" ")[0].rstrip(".").lower()):
        return titled
    following = (_PRONOUN.match(text, span.end, span.end + _REACH) for span in mentions)
    votes = Counter(_GENDERS[match[1].casefold()] for match in following if match)
    if votes["female"] == votes["male"]:
        return "unknown"
    return "female" if votes["female"] > votes["male"] else "male"
