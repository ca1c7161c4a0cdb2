"""Phrases in a search by words, which a chunk's end may cut in two."""

import re
from dataclasses import dataclass
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchVectorField
from django.db.models import Exists, F, Func, OuterRef, QuerySet, Subquery

from annotations.models import Chunk
from annotations.models.passages import TEXT_SEARCH, TYPOGRAPHY

# As `websearch_to_tsquery` reads them: a phrase that is never closed runs to the end.
_TERM = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')
_CURLY = str.maketrans("“”„\u2019", '"""' + "'")
_MOST_PHRASES = 5  # each costs two queries


@dataclass(frozen=True)
class Cut:
    """The keys of two chunks in a row."""

    first: int
    second: int


def straightened(text: str) -> str:
    """Phones and word processors type curly quotation marks, which PostgreSQL does not read."""
    return as_indexed(text.translate(_CURLY))


def as_indexed(text: str) -> str:
    """What the stems are taken from. It has the same length."""
    return re.sub(TYPOGRAPHY, " ", text)


def wanted_terms(text: str) -> list[str]:
    """The words and phrases that a query asks for, and does not rule out."""
    found = _TERM.findall(straightened(text))
    return [phrase or word for minus, phrase, word in found if not minus and word.lower() != "or"]


def cut_matches(rows: QuerySet[Any], text: str, query: SearchQuery, limit: int) -> list[Cut]:
    """Pairs of chunks that match only together, because a phrase runs from one into the other."""
    phrases = [words for term in wanted_terms(text) if len(words := _words(term)) > 1]
    following = Chunk.objects.filter(book=OuterRef("book"), position=OuterRef("position") + 1)
    following = following.exclude(words=query).order_by()
    pairs = rows.exclude(words=query).alias(
        both=Func(
            F("words"),
            Subquery(following.values("words")),
            function="tsvector_concat",
            output_field=SearchVectorField(),
        )
    )
    cuts: set[tuple[int, int]] = set()
    for words in phrases[:_MOST_PHRASES]:
        half, whole = len(words) // 2, _phrase(words)
        # Wherever the cut falls, it leaves one half whole, which the index can find.
        for before, after in ((words[:half], words[-1:]), (words[:1], words[half:])):
            found = (
                pairs.filter(words=_phrase(before), both=query & whole)
                .exclude(words=whole)
                .filter(Exists(following.filter(words=_phrase(after)).exclude(words=whole)))
            )
            cuts.update(found.values_list("pk", Subquery(following.values("pk")))[:limit])
    return [Cut(*keys) for keys in sorted(cuts)[:limit]]


def _words(term: str) -> list[str]:
    return [word for word in term.split() if any(map(str.isalnum, word))]


def _phrase(words: list[str]) -> SearchQuery:
    return SearchQuery(" ".join(words), config=TEXT_SEARCH, search_type="phrase")
