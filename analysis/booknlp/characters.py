"""The `.book` file: what is known of each character."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from analysis.booknlp.annotated import Annotated, Person, Reference
from analysis.booknlp.entities import EntityRow, tokens_of
from analysis.document.spans import Span
from analysis.document.words import Words

_ROLES = {"agent": "agent", "patient": "patient", "adjective": "mod", "possession": "poss"}
_FORMS = {"proper": "PROP", "common": "NOM", "pronoun": "PRON"}
_PRONOUNS = {"male": "he/him/his", "female": "she/her", "other": "they/them/their"}
_CATEGORIES = (*_PRONOUNS.values(), "xe/xem/xyr/xir", "ze/zem/zir/hir")

Mentions = Sequence[tuple[EntityRow, Reference]]


def characters(book: Annotated, mentions: Mentions) -> list[dict[str, Any]]:
    """The most mentioned first. BookNLP lists those mentioned twice; a speaker is listed too."""
    by_person = defaultdict(list)
    for row, mention in mentions:
        if row.cat == "PER":
            by_person[row.coref].append((row, mention))
    speakers = {one.speaker for one in book.quotations}
    listed = [one for one in book.people if len(by_person[one.id]) > 1 or one.id in speakers]
    listed.sort(key=lambda one: -len(by_person[one.id]))
    return [_character(one, by_person[one.id], book.words) for one in listed]


def _character(person: Person, mentions: Mentions, words: Words) -> dict[str, Any]:
    attached: dict[str, list[dict[str, Any]]] = {key: [] for key in _ROLES.values()}
    for _, mention in mentions:
        for role, offset in mention.attributes:
            for token in tokens_of(words, Span(offset, offset + 1)):
                attached[_ROLES[role]].append({"w": words.forms[token], "i": token})
    pronouns = sum(row.prop == "PRON" for row, _ in mentions)
    return {
        **attached,
        "id": person.id,
        "g": _gender(person, pronouns),
        "count": len(mentions),
        "mentions": {key: _counted(mentions, prop) for key, prop in _FORMS.items()},
        "name": person.name,
    }


def _counted(mentions: Mentions, prop: str) -> list[dict[str, Any]]:
    counts = Counter(row.text for row, _ in mentions if row.prop == prop)
    return [{"c": count, "n": text} for text, count in counts.most_common()]


def _gender(person: Person, pronouns: int) -> dict[str, Any] | None:
    """Only the chance of the gender in force is known; the other two share the rest."""
    if person.gender not in _PRONOUNS:
        return None
    chosen, chance = _PRONOUNS[person.gender], person.gender_confidence
    others = dict.fromkeys(_PRONOUNS.values(), round((1 - chance) / 2, 3))
    inference = dict.fromkeys(_CATEGORIES, 0.0) | others | {chosen: chance}
    return {"inference": inference, "argmax": chosen, "max": chance, "total": pronouns}
