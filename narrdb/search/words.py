"""Turn what somebody typed into PostgreSQL's query, for the books of one language."""

import unicodedata
from dataclasses import dataclass

from django.contrib.postgres.search import SearchQuery
from django.db import connection
from django.db.models import Func, TextField, Value

from analysis.languages import profile
from annotations.text_search import configuration

_CURLY = str.maketrans("“”„«»\u2019", '"""""' + "'")


@dataclass(frozen=True)
class Words:
    language: str
    has_stop_list: bool = False
    """Beside a search by meaning, the text is a description whose small words need not match."""

    @property
    def configuration(self) -> str:
        return configuration(profile(self.language), has_stop_list=self.has_stop_list)

    def query(self, text: str, search_type: str = "websearch") -> SearchQuery:
        given = Value(self.language), Value(straightened(text))
        respelt = Func(*given, function="narrdb_respelt", output_field=TextField())
        return SearchQuery(respelt, config=self.configuration, search_type=search_type)


def straightened(text: str) -> str:
    """Phones and word processors type quotation marks that PostgreSQL does not read."""
    return unicodedata.normalize("NFC", text).translate(_CURLY)


def content_words(text: str, language: str) -> int:
    """How many of its words are not on the language's stop list."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM ts_debug(%s::regconfig, %s) WHERE lexemes <> '{}'",
            [Words(language, has_stop_list=True).configuration, straightened(text)],
        )
        return int(cursor.fetchone()[0])
