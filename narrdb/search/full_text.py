"""Full-text search: PostgreSQL's queries, phrases that cross a chunk's end, and highlights."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchVectorField
from django.db import connection
from django.db.models import Exists, F, Func, OuterRef, QuerySet, Subquery, TextField, Value

from analysis.languages import profile
from annotations.models import Chunk
from annotations.text_search import TYPOGRAPHY, configuration

MEANING, WORDS, BOTH = MODES = ("meaning", "words", "both")
_CURLY = str.maketrans("“”„«»\u2019", '"""""' + "'")

# As `websearch_to_tsquery` reads them: a phrase that is never closed runs to the end.
_TERM = re.compile(r'(-?)(?:"([^"]*)"?|([^\s"]+))')
_MOST_PHRASES = 5  # each costs two queries

_OPEN, _CLOSE = "\ue000", "\ue001"  # for private use, so that no markup is ever put into a text
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_BETWEEN_MARKS = re.compile(rf"{_CLOSE}([^\w{_OPEN}]*){_OPEN}")
_OPTIONS = f"HighlightAll=true, StartSel={_OPEN}, StopSel={_CLOSE}"
_ANY_TERM = (
    "websearch_to_tsquery(%(configuration)s::regconfig, narrdb_respelt(%(language)s, %(terms)s))"
)


@dataclass(frozen=True)
class QueryParser:
    """Turns what somebody typed into a query on the books of one language."""

    language: str
    has_stop_list: bool = False
    """Beside a search by meaning, the text is a description whose small words need not match."""

    @property
    def configuration(self) -> str:
        return configuration(profile(self.language), has_stop_list=self.has_stop_list)

    def query(self, text: str, search_type: str = "websearch") -> SearchQuery:
        given = Value(self.language), Value(straighten_quotes(text))
        respelt = Func(*given, function="narrdb_respelt", output_field=TextField())
        return SearchQuery(respelt, config=self.configuration, search_type=search_type)


@dataclass(frozen=True)
class ChunkPair:
    """The keys of two chunks in a row."""

    first: int
    second: int


def straighten_quotes(text: str) -> str:
    """Replace the curly marks that phones type by those that PostgreSQL reads."""
    return unicodedata.normalize("NFC", text).translate(_CURLY)


def content_words(text: str, language: str) -> int:
    """Count the words of a text that are not on the language's stop list."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM ts_debug(%s::regconfig, %s) WHERE lexemes <> '{}'",
            [QueryParser(language, has_stop_list=True).configuration, straighten_quotes(text)],
        )
        return int(cursor.fetchone()[0])


def wanted_terms(text: str) -> list[str]:
    """Return the words and phrases that a query asks for, and does not rule out."""
    found = _TERM.findall(re.sub(TYPOGRAPHY, " ", straighten_quotes(text)))
    return [phrase or word for minus, phrase, word in found if not minus and word.lower() != "or"]


def cut_matches(rows: QuerySet[Any], text: str, parser: QueryParser, limit: int) -> list[ChunkPair]:
    """Return pairs of chunks that match only together, as a phrase runs across their border."""
    query, as_phrase = parser.query(text), partial(parser.query, search_type="phrase")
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
    return [ChunkPair(*keys) for keys in sorted(cuts)[:limit]]


def highlighted(texts: Sequence[str], query: str, mode: str, language: str) -> list[list[str]]:
    """Return each text in pieces, of which the second, fourth and so on are matches."""
    marked = _marked([_MARKS.sub(" ", text) for text in texts], query, mode, language)
    return [_cut_like(pieces, text) for pieces, text in zip(marked, texts, strict=True)]


def _words(term: str) -> list[str]:
    return [word for word in term.split() if any(map(str.isalnum, word))]


def _cut_like(pieces: list[str], text: str) -> list[str]:
    ends = [0, *accumulate(map(len, pieces[:-1])), len(text)]
    return [text[start:end] for start, end in pairwise(ends)]


def _marked(texts: list[str], query: str, mode: str, language: str) -> list[list[str]]:
    """The texts come back respelt as they were indexed, which keeps their length."""
    values: dict[str, str | list[str]] = {
        "language": language,
        "configuration": QueryParser(language, has_stop_list=mode != WORDS).configuration,
        "terms": " or ".join(f'"{term}"' for term in wanted_terms(query)),
    }
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT ts_headline(
                narrdb_config(%(language)s), narrdb_respelt(%(language)s, text),
                {_ANY_TERM}, %(how)s
            ) FROM unnest(%(texts)s::text[]) WITH ORDINALITY AS _(text, place) ORDER BY place""",
            values | {"how": _OPTIONS, "texts": texts},
        )
        marked = [_MARKS.split(_BETWEEN_MARKS.sub(r"\1", text)) for (text,) in cursor.fetchall()]
        if mode != WORDS:
            return marked
        # PostgreSQL marks each word of a phrase wherever it stands, even alone.
        cursor.execute(
            f"""SELECT run FROM unnest(%(runs)s::text[]) AS run
            WHERE narrdb_lexemes(%(language)s, run) @@ {_ANY_TERM}""",
            values | {"runs": list({run for pieces in marked for run in pieces[1::2]})},
        )
        matches = {run for (run,) in cursor.fetchall()}
    return [_only(matches, pieces) for pieces in marked]


def _only(matches: set[str], pieces: list[str]) -> list[str]:
    kept = [pieces[0]]
    for run, after in zip(pieces[1::2], pieces[2::2], strict=True):
        if run in matches:
            kept += [run, after]
        else:
            kept[-1] += run + after
    return kept
