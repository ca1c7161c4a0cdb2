"""Phrases in a search by words, which a chunk's end may cut in two."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib.postgres.search import SearchVectorField
from django.db.models import Exists, F, Func, OuterRef, QuerySet, Subquery

from annotations.models import Chunk
from annotations.text_search import TYPOGRAPHY
from narrdb.search.words import Words, straightened

# As `websearch_to_tsquery` reads them: a phrase that is never closed runs to the end.
_TERM = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')
_MOST_PHRASES = 5  # each costs two queries


@dataclass(frozen=True)
class Cut:
    """The keys of two chunks in a row."""

    first: int
    second: int


def wanted_terms(text: str) -> list[str]:
    """The words and phrases that a query asks for, and does not rule out."""
    found = _TERM.findall(re.sub(TYPOGRAPHY, " ", straightened(text)))
    return [phrase or word for minus, phrase, word in found if not minus and word.lower() != "or"]


def cut_matches(rows: QuerySet[Any], text: str, reader: Words, limit: int) -> list[Cut]:
    """Pairs of chunks that match only together, because a phrase runs from one into the other."""
    query, as_phrase = reader.query(text), partial(reader.query, search_type="phrase")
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
        half, whole = len(words) // 2, as_phrase(" ".join(words))
        # Wherever the cut falls, it leaves one half whole, which the index can find.
        for before, after in ((words[:half], words[-1:]), (words[:1], words[half:])):
            found = (
                pairs.filter(words=as_phrase(" ".join(before)), both=query & whole)
                .exclude(words=whole)
                .filter(
                    Exists(following.filter(words=as_phrase(" ".join(after))).exclude(words=whole))
                )
            )
            cuts.update(found.values_list("pk", Subquery(following.values("pk")))[:limit])
    return [Cut(*keys) for keys in sorted(cuts)[:limit]]


def _words(term: str) -> list[str]:
    return [word for word in term.split() if any(map(str.isalnum, word))]
