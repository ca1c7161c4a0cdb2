"""Each language's text search configurations, and the SQL functions that apply them."""

from django.db import connection
from psycopg import sql

from analysis.document.language import Language
from analysis.languages import PROFILES

# Curly quotes, dashes and the like. Under the C locale, PostgreSQL takes them for letters.
TYPOGRAPHY = r"[\u00a0-\u00bf\u2000-\u206f]"

_CONFIGURATION = """DO $$ BEGIN
    CREATE TEXT SEARCH DICTIONARY {name}_stem (TEMPLATE = snowball, LANGUAGE = {stock});
    CREATE TEXT SEARCH DICTIONARY {name}_stop
        (TEMPLATE = simple, STOPWORDS = {stock}, ACCEPT = false);
    CREATE TEXT SEARCH CONFIGURATION {name} (COPY = pg_catalog.{stock});
    CREATE TEXT SEARCH CONFIGURATION {name}_content (COPY = pg_catalog.{stock});
    ALTER TEXT SEARCH CONFIGURATION {name} ALTER MAPPING FOR {words} WITH {stems};
    ALTER TEXT SEARCH CONFIGURATION {name}_content
        ALTER MAPPING FOR {words} WITH {name}_stop, {stems};
EXCEPTION WHEN duplicate_object OR unique_violation THEN END $$"""
_WORDS = "asciiword, asciihword, hword_asciipart, word, hword, hword_part"

# With their bodies in standard SQL, they do not depend on the caller's search path.
_FUNCTIONS = """
CREATE OR REPLACE FUNCTION narrdb_config(language text) RETURNS regconfig
    IMMUTABLE PARALLEL SAFE RETURN CASE language {configurations} END;
CREATE OR REPLACE FUNCTION narrdb_respelt(language text, words text) RETURNS text
    IMMUTABLE PARALLEL SAFE RETURN regexp_replace(
        CASE language {respellings} END, {typography}, ' ', 'g'
    );
CREATE OR REPLACE FUNCTION narrdb_lexemes(language text, words text) RETURNS tsvector
    IMMUTABLE PARALLEL SAFE
    RETURN to_tsvector(narrdb_config(language), narrdb_respelt(language, normalize(words)));
CREATE OR REPLACE FUNCTION narrdb_query(language text, words text) RETURNS tsquery
    IMMUTABLE PARALLEL SAFE RETURN websearch_to_tsquery(
        narrdb_config(language), narrdb_respelt(language, normalize(words))
    );
"""


def configuration(language: Language, *, has_stop_list: bool = False) -> str:
    """The index has no stop list, or "to be or not to be" could not be found."""
    return f"narrdb_{language.meaning.text_search}" + ("_content" if has_stop_list else "")


def install() -> None:
    """Add what is missing for any profile."""
    with connection.cursor() as cursor:
        for language in PROFILES.values():
            name, stock = configuration(language), language.meaning.text_search
            stems = ("unaccent, " if language.meaning.ignores_accents else "") + f"{name}_stem"
            cursor.execute(_CONFIGURATION.format(name=name, stock=stock, stems=stems, words=_WORDS))
        cursor.execute(
            _FUNCTIONS.format(
                configurations=" ".join(
                    f"WHEN '{code}' THEN '{configuration(language)}'::regconfig"
                    for code, language in PROFILES.items()
                ),
                respellings=" ".join(
                    f"WHEN '{code}' THEN {_respelt(language)}"
                    for code, language in PROFILES.items()
                ),
                typography=sql.quote(TYPOGRAPHY),
            )
        )


def _respelt(language: Language) -> str:
    words = "words"
    for pattern, replacement in language.meaning.respellings:
        words = f"regexp_replace({words}, {sql.quote(pattern)}, {sql.quote(replacement)}, 'gi')"
    return words
