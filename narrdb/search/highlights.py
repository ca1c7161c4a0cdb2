"""Mark the words that a search matched."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from django.db import connection

from annotations.models.passages import TEXT_SEARCH
from narrdb.search.passages import WORDS, word_config
from narrdb.search.phrases import as_indexed, wanted_terms

_OPEN, _CLOSE = "\ue000", "\ue001"  # for private use, so that no markup is ever put into a text
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_BETWEEN_MARKS = re.compile(rf"{_CLOSE}([^\w{_OPEN}]*){_OPEN}")
_OPTIONS = f"HighlightAll=true, StartSel={_OPEN}, StopSel={_CLOSE}"


def highlighted(texts: Sequence[str], query: str, mode: str) -> list[list[str]]:
    """Each text in pieces, of which the second, fourth and so on are matches."""
    marked = _marked([_MARKS.sub(" ", as_indexed(text)) for text in texts], query, mode)
    return [_cut_like(pieces, text) for pieces, text in zip(marked, texts, strict=True)]


def _cut_like(pieces: list[str], text: str) -> list[str]:
    ends = [0, *accumulate(map(len, pieces[:-1])), len(text)]
    return [text[start:end] for start, end in pairwise(ends)]


def _marked(texts: list[str], query: str, mode: str) -> list[list[str]]:
    any_term = [word_config(mode), " or ".join(f'"{term}"' for term in wanted_terms(query))]
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT ts_headline(%s::regconfig, text, websearch_to_tsquery(%s::regconfig, %s), %s)
            FROM unnest(%s::text[]) WITH ORDINALITY AS _(text, place) ORDER BY place""",
            [TEXT_SEARCH, *any_term, _OPTIONS, texts],
        )
        marked = [_MARKS.split(_BETWEEN_MARKS.sub(r"\1", text)) for (text,) in cursor.fetchall()]
        if mode != WORDS:
            return marked
        # PostgreSQL marks each word of a phrase wherever it stands, even alone.
        cursor.execute(
            """SELECT run FROM unnest(%s::text[]) AS run
            WHERE to_tsvector(%s::regconfig, run) @@ websearch_to_tsquery(%s::regconfig, %s)""",
            [list({run for pieces in marked for run in pieces[1::2]}), TEXT_SEARCH, *any_term],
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
