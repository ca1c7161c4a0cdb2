"""Mark the words that a search matched."""

import re
from collections.abc import Sequence

from django.db import connection

from annotations.models.passages import TEXT_SEARCH
from narrdb.search.passages import WORDS

_MARK = "\ue000"  # for private use, so that no markup is ever put into a user's text
_OPTIONS = f"HighlightAll=true, StartSel={_MARK}, StopSel={_MARK}"


def highlighted(texts: Sequence[str], query: str, mode: str) -> list[list[str]]:
    """Each text in pieces, of which the second, fourth and so on are matches."""
    config = TEXT_SEARCH if mode == WORDS else "english"
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT ts_headline(%s::regconfig, text, websearch_to_tsquery(%s::regconfig, %s), %s)
            FROM unnest(%s::text[]) WITH ORDINALITY AS _(text, place) ORDER BY place""",
            [TEXT_SEARCH, config, query, _OPTIONS, [re.sub(_MARK, "", text) for text in texts]],
        )
        return [marked.split(_MARK) for (marked,) in cursor.fetchall()]
