"""One query, with its `:name` parameters and its `embed(...)` calls turned into bound values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from pgvector import HalfVector

from analysis.errors import UserError
from analysis.languages import DEFAULT
from annotations.languages import (
    chosen_language,
    language_name,
    languages_of,
    library_languages,
    usual_language,
)
from annotations.models import Book
from annotations.models.web import LONGEST_SQL
from narrdb.pipeline.models import MAX_QUERY_LENGTH, encoder
from narrdb.sql.lexer import Token, tokens
from narrdb.tables.registry import TABLES

# It imports every stage, so it waits for a query that depends on one.
if TYPE_CHECKING:
    from narrdb.pipeline.freshness import Scope

Values = Mapping[str, str | None]

# In an address, these stand beside the parameters.
RESERVED = ("sql", "saved", "format", "allow_cut", "allow_stale")
# Their rows come from no stage, but say whether the stages are up to date.
_WITH_STATUS = {"books", "runs"}
_OPENINGS = {"select", "with", "values", "table", "("}
# With any of these, a condition on `language` may not hold for every row.
_ALTERNATIVES = {"or", "union", "except", "case", "filter"}
# Texts are embedded before the deadline starts, so this bounds that time.
_MOST_VECTORS = 20
_NOT_STORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Slot:
    """What one of $1, $2, ... stands for: a parameter or else a literal, perhaps as a vector."""

    name: str = ""
    literal: str = ""
    is_vector: bool = False
    language: "Slot | None" = None
    """Whose encoder makes the vector."""

    def given(self, values: Values) -> str | None:
        return values[self.name] if self.name else self.literal


@dataclass(frozen=True)
class Statement:
    text: str
    slots: tuple[Slot, ...]
    words: frozenset[str]
    """Its keywords and identifiers, in lower case."""
    language: Slot | None
    """The one language that its conditions keep, if that is plain."""

    @property
    def names(self) -> list[str]:
        parts = (part for slot in self.slots for part in (slot, slot.language))
        return list(dict.fromkeys(part.name for part in parts if part and part.name))

    @property
    def depends_on_stages(self) -> bool:
        """Whether it may read the stages' results, or their status."""
        named = self.words & TABLES.keys()
        return any(TABLES[name].stages or name in _WITH_STATUS for name in named)

    @property
    def scope(self) -> "Scope":
        """The results that it may read."""
        from narrdb.pipeline.freshness import Scope

        tables = [TABLES[name] for name in self.words & TABLES.keys() if TABLES[name].stages]
        stages = {stage for table in tables for stage in table.stages}
        return Scope(stages, is_of_analysed=all(table.precedes_analysis for table in tables))

    @property
    def warning(self) -> str | None:
        return " ".join(filter(None, (self._mixing(), self._staleness()))) or None

    def _staleness(self) -> str | None:
        if not self.depends_on_stages:
            return None
        from narrdb.pipeline.freshness import describe_staleness

        stale = self.scope.stale_books()
        return describe_staleness(stale, self.scope) if stale else None

    def _mixing(self) -> str | None:
        """SQL cannot be kept from comparing two encoders' vectors, but it can be told."""
        if "language" in self.words or not any(slot.is_vector for slot in self.slots):
            return None
        if len(library_languages()) < 2:
            return None
        return (
            "Each language's vectors come from its own encoder. Unless this query reads books of "
            "one language only, add `language = 'xx'` to it, and write embed(text, 'xx')."
        )

    def check(self, values: Values) -> None:
        """A misspelt parameter that was ignored would answer another question."""
        for name, value in values.items():
            if name not in self.names:
                raise UserError(f"The query has no parameter {name!r}.")
            _check_text(f"The parameter :{name}", value or "", MAX_QUERY_LENGTH)

    def bound(self, values: Values) -> list[str | None]:
        self.check(values)
        if missing := [f":{name}" for name in self.names if name not in values]:
            raise UserError(f"Give a value for {', '.join(missing)}.")
        return [
            _embedded(slot.given(values), self._language_of(slot, values))
            if slot.is_vector
            else slot.given(values)
            for slot in self.slots
        ]

    def _language_of(self, vector: Slot, values: Values) -> str:
        """The language of the books that this vector is to be compared with."""
        if vector.language and (code := vector.language.given(values)):
            return chosen_language(code)
        if len(held := library_languages()) < 2:
            return usual_language()
        if self.language and (code := self.language.given(values)):
            return chosen_language(code)
        # The sample story's language is meant only by a query that speaks of languages.
        if "language" in self.words or len(languages_of(Book.objects.filter(is_sample=False))) > 1:
            raise UserError(
                "Each language has its own encoder, so say which one embeds the text: "
                f"write embed(text, '{held[-1]}') and keep the rows with language = '{held[-1]}'."
            )
        return usual_language()


def parse(text: str) -> Statement:
    _check_text("The query", text, LONGEST_SQL)
    found = _one_query(list(tokens(text)))
    slots: dict[Slot, int] = {}
    pieces, copied = [], 0
    for place, token in enumerate(found):
        if token.start < copied or not (filled := _slot_at(found[place : place + 6])):
            continue
        slot, end = filled
        mark = f"${slots.setdefault(slot, len(slots) + 1)}"
        mark = f"({mark}::halfvec)" if slot.is_vector else f" {mark} "
        # PostgreSQL's errors should point to the line that the user wrote.
        pieces += [text[copied : token.start], mark, "\n" * text.count("\n", token.start, end)]
        copied = end
    if sum(slot.is_vector for slot in slots) > _MOST_VECTORS:
        raise UserError(f"A query may embed at most {_MOST_VECTORS} texts.")
    words = frozenset(
        one.text.lower().strip('"') for one in found if one.kind in ("word", "quoted")
    )
    filled_in = "".join([*pieces, text[copied : found[-1].end]])
    return Statement(filled_in, tuple(slots), words, _language_kept(found))


def _language_kept(found: list[Token]) -> Slot | None:
    """The value in `language = value`, if there is one such value and nothing can overrule it."""
    words = [token.text.lower() for token in found]
    if _ALTERNATIVES.intersection(words) or any(
        word == "not" and before != "is" for before, word in pairwise(words)
    ):
        return None
    kept = {
        _argument(value)
        for column, sign, value in zip(words, words[1:], found[2:], strict=False)
        if (column, sign) == ("language", "=") and value.kind in ("parameter", "string")
    }
    return kept.pop() if len(kept) == 1 else None


def _one_query(found: list[Token]) -> list[Token]:
    while found and found[-1].text == ";":
        found.pop()
    if any(token.text == ";" for token in found):
        raise UserError("Give one statement at a time.")
    if not found or found[0].text.lower() not in _OPENINGS:
        raise UserError(
            "Give a query that only reads: it starts with SELECT, WITH, VALUES or TABLE."
        )
    # The query is run as a subquery, which a stray parenthesis would end.
    depths = list(accumulate((token.text == "(") - (token.text == ")") for token in found))
    if min(depths) < 0 or depths[-1]:
        raise UserError("The query's parentheses do not match.")
    return found


def _slot_at(ahead: Sequence[Token]) -> tuple[Slot, int] | None:
    """The slot that starts with the first token, and the offset where it ends."""
    match [(token.kind, token.text.lower()) for token in ahead]:
        case [("numbered", _), *_]:
            raise UserError(f"Give a parameter a name, such as :year, instead of {ahead[0].text}.")
        case [("parameter", _), *_]:
            return Slot(_name(ahead[0])), ahead[0].end
        case [("word", "embed"), (_, "("), ("parameter" | "string", _), (_, ")"), *_]:
            return replace(_argument(ahead[2]), is_vector=True), ahead[3].end
        case [
            ("word", "embed"),
            (_, "("),
            ("parameter" | "string", _),
            (_, ","),
            ("parameter" | "string", _),
            (_, ")"),
        ]:
            language = _argument(ahead[4])
            return replace(_argument(ahead[2]), is_vector=True, language=language), ahead[5].end
        case [("word", "embed"), (_, "("), *_]:
            raise UserError(
                "Give embed one parameter or one string, and perhaps the books' language: "
                "embed(:idea), embed('a duel', 'fr')."
            )
    return None


def _argument(token: Token) -> Slot:
    if token.kind == "parameter":
        return Slot(_name(token))
    return Slot(literal=token.text[1:-1].replace("''", "'"))


def _name(parameter: Token) -> str:
    if (name := parameter.text[1:]) in RESERVED:
        raise UserError(f"The name :{name} is reserved; call the parameter something else.")
    return name


def _check_text(what: str, text: str, longest: int) -> None:
    if len(text) > longest:
        raise UserError(f"{what} may have at most {longest:,} characters.")
    if _NOT_STORABLE.search(text):
        raise UserError(f"{what} holds a NUL, or something else that is not text.")


def _embedded(text: str | None, language: str) -> str:
    if not text or not text.strip():
        raise UserError("Give embed some text to turn into a vector.")
    if language not in (*library_languages(), DEFAULT.code):
        raise UserError(f"No book is in {language_name(language)}, so its encoder is not loaded.")
    # One at a time, so that a text has the same vector here as in a search.
    return str(HalfVector(encoder(language).embed([text])[0]).to_list())
