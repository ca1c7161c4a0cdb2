"""Mark the words that a search matched."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from django.db import connection

from analysis.languages import DEFAULT
from narrdb.search.passages import WORDS
from narrdb.search.phrases import wanted_terms
from narrdb.search.words import Words

_OPEN, _CLOSE = "\ue000", "\ue001"  # for private use, so that no markup is ever put into a text
_MARKS = re.compile(f"[{_OPEN}{_CLOSE}]")
_BETWEEN_MARKS = re.compile(rf"{_CLOSE}([^\w{_OPEN}]*){_OPEN}")
_OPTIONS = f"HighlightAll=true, StartSel={_OPEN}, StopSel={_CLOSE}"
_ANY_TERM = (
    "websearch_to_tsquery(%(configuration)s::regconfig, narrdb_respelt(%(language)s, %(terms)s))"
)


def highlighted(
    texts: Sequence[str], query: str, mode: str, language: str = DEFAULT.code
) -> list[list[str]]:
    """Each text in pieces, of which the second, fourth and so on are matches."""
    marked = _marked([_MARKS.sub(" ", text) for text in texts], query, mode, language)
    return [_cut_like(pieces, text) for pieces, text in zip(marked, texts, strict=True)]


def _cut_like(pieces: list[str], text: str) -> list[str]:
    ends = [0, *accumulate(map(len, pieces[:-1])), len(text)]
    return [text[start:end] for start, end in pairwise(ends)]


def _marked(texts: list[str], query: str, mode: str, language: str) -> list[list[str]]:
    """The texts come back respelt as they were indexed, which keeps their length."""
    values: dict[str, str | list[str]] = {
        "language": language,
        "configuration": Words(language, has_stop_list=mode != WORDS).configuration,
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
