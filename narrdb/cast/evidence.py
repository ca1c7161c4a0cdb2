"""What the text says of one character: their pronouns, and the words attached to them."""

import re
from dataclasses import dataclass

from django.db import connection
from django.db.models.functions import Lower

from analysis.document.spans import Span
from analysis.languages import profile_or_default
from annotations.admin.excerpts import read_spans
from annotations.models import Book, Entity

_PASSAGES = 3  # for each pronoun: from the start, the middle and the end
_REACH = 110  # characters on either side: enough, mostly, to see who is meant
_WORDS = 14  # for each role: three or four lines
_ROLES = {
    "agent": "What they do",
    "patient": "What is done to them",
    "adjective": "What they are",
    "possession": "What they have",
}
_COMMONEST = """
SELECT role, lemma, uses, first_use FROM (
    SELECT role, lemma, count(*) AS uses, min(start_char) AS first_use,
        row_number() OVER (PARTITION BY role ORDER BY count(*) DESC, lemma) AS place
    FROM corpus.character_words WHERE character_id = %s GROUP BY role, lemma
) AS counted WHERE place <= %s ORDER BY place
"""


@dataclass(frozen=True)
class Passage:
    offset: int
    before: str
    word: str
    after: str


@dataclass(frozen=True)
class Pronoun:
    name: str
    count: int
    passages: list[Passage]


def pronouns_of(book: Book, character: Entity) -> list[Pronoun]:
    pronouns = profile_or_default(book.language).grammar.pronouns
    mentions = character.mentions.annotate(word=Lower("text"))
    wanted = mentions.filter(word__in=frozenset().union(*pronouns.values()))
    rows = list(wanted.values_list("word", "start_char", "end_char"))
    spans = {
        name: [Span(start, end) for word, start, end in rows if word in words]
        for name, words in pronouns.items()
    }
    passages = _passages(book, sorted(span for some in spans.values() for span in spread(some)))
    return [
        Pronoun(name, len(some), [passages[span] for span in spread(some)])
        for name, some in spans.items()
    ]


def spread(spans: list[Span]) -> list[Span]:
    """The middle one of each equal share."""
    shares = min(_PASSAGES, len(spans))
    return [spans[(2 * share + 1) * len(spans) // (2 * shares)] for share in range(shares)]


def _passages(book: Book, spans: list[Span]) -> dict[Span, Passage]:
    windows = [Span(max(0, start - _REACH), end + _REACH) for start, end in spans]
    passages = {}
    for span, window, text in zip(spans, windows, read_spans(book, windows), strict=True):
        start, end = span.start - window.start, span.end - window.start
        before = re.sub(r"^\S*\s+", "… ", text[:start]) if window.start else text[:start]
        after = re.sub(r"\s+\S*$", " …", text[end:]) if window.end < book.length else text[end:]
        passages[span] = Passage(span.start, before, text[start:end], after)
    return passages


def words_of(character: Entity) -> dict[str, list[tuple[str, int, int]]]:
    """For each role, the commonest lemmas, each with its count and its first offset."""
    words: dict[str, list[tuple[str, int, int]]] = {title: [] for title in _ROLES.values()}
    with connection.cursor() as cursor:
        cursor.execute(_COMMONEST, [character.pk, _WORDS])
        for role, lemma, uses, offset in cursor.fetchall():
            words[_ROLES[role]].append((lemma, uses, offset))
    return words
