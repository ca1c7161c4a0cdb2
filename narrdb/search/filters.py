"""Which passages a search may return."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from analysis.errors import UserError
from analysis.languages import LANGUAGES, profile
from annotations.character_names import called_in_books
from annotations.compiled import compiled_values
from annotations.lookups import find_book, find_collection
from annotations.models import Answer, Book, Character, Chunk, Gender, TurnVector

CHUNKS, TURNS = UNITS = ("chunks", "turns")


@dataclass(frozen=True)
class Filters:
    """A search's conditions: every one that is given must hold. Ranges include their ends."""

    book: str = ""  # a slug
    language: str = ""
    collection: str = ""
    author: str = ""  # any part of the name
    author_gender: str = ""
    year_from: int | None = None
    year_to: int | None = None
    position_from: float | None = None  # in the story, from 0 to 1
    position_to: float | None = None
    speaker: str = ""  # a name or an alias
    speaker_gender: str = ""
    unit: str = ""  # by default turns if a speaker or their gender is given, and else chunks

    @property
    def in_turns(self) -> bool:
        return self.unit == TURNS or bool(self.speaker or self.speaker_gender)

    @property
    def keeps_all(self) -> bool:
        """Whether every row of one index passes: each unit and each language has its own."""
        return replace(self, unit="", language="") == Filters()

    def languages(self) -> list[str]:
        """Return the languages of the books that pass and can be searched."""
        self._check()
        asked = (code for code in LANGUAGES if self.language in ("", code))
        if books := self._books():
            return [code for code in asked if _searchable(code).filter(books).exists()]
        return [code for code in asked if _any_searchable(language=code)]

    def rows(self) -> QuerySet[Any]:
        """Return the chunks or turns that pass."""
        self._check()
        rows: QuerySet[Any] = self._turns() if self.in_turns else Chunk.objects.order_by()
        if self.language:
            rows = rows.filter(language=self.language)
        if books := self._books():
            # As a list of ids, which lets the planner judge how many rows are left.
            rows = rows.filter(
                book__in=list(Book.objects.filter(books).values_list("pk", flat=True))
            )
        return rows.filter(_between("progress", self.position_from, self.position_to))

    def _books(self) -> Q:
        books = _between("year", self.year_from, self.year_to)
        if self.book:
            books &= Q(pk=find_book(self.book).pk)
        if self.collection:
            books &= Q(collections=find_collection(self.collection))
        for word in self.author.replace(",", " ").split():
            books &= Q(author__unaccent__icontains=word)
        return books & (Q(author_gender=self.author_gender) if self.author_gender else Q())

    def _turns(self) -> QuerySet[TurnVector]:
        turns = TurnVector.objects.exclude(turn__answer=Answer.NOT_SPEECH)
        if self.speaker:
            people = Character.objects.all()
            if self.book:
                people = people.filter(book=find_book(self.book))
            turns = turns.filter(turn__speaker__in=called_in_books(self.speaker, people))
        if self.speaker_gender:
            nobody = Q(turn__speaker=None) if self.speaker_gender == Gender.UNKNOWN else Q()
            turns = turns.filter(Q(turn__speaker__gender=self.speaker_gender) | nobody)
        return turns

    def _check(self) -> None:
        if self.language:
            profile(self.language)
        for gender in (self.author_gender, self.speaker_gender):
            if gender and gender not in Gender.values:
                raise UserError(f"A gender is one of {', '.join(Gender.values)}, not {gender!r}.")
        if self.unit and self.unit not in UNITS:
            raise UserError(f"The unit is {' or '.join(UNITS)}, not {self.unit!r}.")
        if self.unit == CHUNKS and self.in_turns:
            raise UserError("Chunks mix voices; to filter by speaker, search turns.")
        positions = [one for one in (self.position_from, self.position_to) if one is not None]
        if not all(0 <= position <= 1 for position in positions):
            raise UserError("A position in the story is between 0 and 1.")


def _searchable(language: str) -> QuerySet[Book]:
    return Book.objects.filter(Exists(Chunk.objects.filter(book=OuterRef("pk"))), language=language)


@compiled_values
def _any_searchable(*, language: str) -> QuerySet[Book, Any]:
    return _searchable(language).order_by().values_list("pk")[:1]


def _between(field: str, least: float | None, most: float | None) -> Q:
    if least is not None and most is not None and least > most:
        raise UserError(f"A range must not end before it starts, as {least} to {most} does.")
    ends = {f"{field}__gte": least, f"{field}__lte": most}
    return Q(**{lookup: end for lookup, end in ends.items() if end is not None})
