"""Match each record of a metadata file to the book that it is about."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from annotations.metadata.authors import is_somebody, name_key, plain_words
from annotations.metadata.descriptions import Facts
from annotations.metadata.files import MetadataRecord
from annotations.models import Book

_GUTENBERG_NAME = re.compile(r"pg(\d+)(?:-.*)?|(\d+)-[08h]")
# A code such as rd0306 or ENG18652. A bare number could be a row's or a year.
_CODE = re.compile(r"[a-z]+\d{2,}")
_MOST_NAMED = 10  # enough to show a pattern


@dataclass(frozen=True)
class Matches:
    pairs: list[tuple[MetadataRecord, Book]]
    unmatched: list[MetadataRecord]
    ambiguous: list[MetadataRecord]
    undescribed: list[Book]

    def notes(self, *, name_rows: bool) -> list[str]:
        """Most of a catalogue's rows are expected to match nothing, so only a sheet's are named."""
        groups: dict[str, Sequence[object]] = {
            "Rows that match no book": self.unmatched if name_rows else [],
            "Rows left out, since they fit several books or share one": self.ambiguous,
            "Books that match no row": [book.slug for book in self.undescribed],
        }
        return [
            f"{heading} ({len(items)}): {', '.join(map(str, items[:_MOST_NAMED]))}"
            + (" and more." if len(items) > _MOST_NAMED else ".")
            for heading, items in groups.items()
            if items
        ]


@dataclass(frozen=True)
class _MatchKey:
    """One way of telling a book. Those that are not `sure` must also agree on who wrote it."""

    of_entry: Callable[[MetadataRecord], str]
    of_book: Callable[[Book], Iterable[str]]
    sure: bool = True
    for_every_copy: bool = False


def match(entries: Sequence[MetadataRecord], books: Sequence[Book]) -> Matches:
    """Pair records with books, by the surest keys first, offering no settled book again."""
    found: dict[Book, MetadataRecord] = {}
    ambiguous: dict[int, MetadataRecord] = {}
    for way in _MATCH_KEYS:
        settled = {entry.line for entry in found.values()}
        waiting = [entry for entry in entries if entry.line not in settled]
        claims: dict[Book, list[MetadataRecord]] = defaultdict(list)
        for entry, fitting in _candidates(way, waiting, books):
            ambiguous[entry.line] = entry
            if len(fitting) == 1 or way.for_every_copy:
                for book in fitting:
                    claims[book].append(entry)
        for book, (first, *others) in claims.items():
            if all(other.facts == first.facts for other in others):
                found.setdefault(book, first)
    used = {entry.line for entry in found.values()}
    return Matches(
        pairs=sorted(((entry, book) for book, entry in found.items()), key=lambda p: p[0].line),
        unmatched=[entry for entry in entries if entry.line not in ambiguous],
        ambiguous=[entry for line, entry in sorted(ambiguous.items()) if line not in used],
        undescribed=[book for book in books if book not in found],
    )


def _candidates(
    way: _MatchKey, entries: Sequence[MetadataRecord], books: Sequence[Book]
) -> Iterable[tuple[MetadataRecord, list[Book]]]:
    index = defaultdict(list)
    for book in books:
        for key in set(way.of_book(book)) - {""}:
            index[key].append(book)
    for entry in entries:
        named = index.get(way.of_entry(entry), [])
        if fitting := [book for book in named if way.sure or _agree(entry, book)]:
            yield entry, fitting


def _agree(entry: MetadataRecord, book: Book) -> bool:
    number, stored = entry.facts.get("gutenberg_id"), _number(book)
    if number and stored and str(number) != stored:
        return False
    said = _author_words(entry.facts.get("authors", []))
    known = _author_words(a for d in book.descriptions.all() for a in d.facts.get("authors", []))
    return not said or not known or not said.isdisjoint(known)


def _author_words(authors: Iterable[dict[str, str]]) -> set[str]:
    """Surnames, less any "Jr."."""
    keys = (name_key(author["name"]) for author in authors if is_somebody(author["name"]))
    return {key.removesuffix(" jr").split()[-1] for key in keys}


def _path(name: str) -> PureWindowsPath:
    """Windows' paths take either kind of slash."""
    return PureWindowsPath(name.casefold())


def _number(book: Book) -> str:
    named = _GUTENBERG_NAME.fullmatch(_path(book.file_name).stem)
    return str(book.gutenberg_id or (named and (named[1] or named[2])) or "")


def _title(facts: Facts) -> str:
    """Without spaces, since a file's name writes "Alice's" as "alices"."""
    return plain_words(facts.get("title", "")).replace(" ", "")


def _titles(book: Book) -> list[str]:
    """Every source's, so that a row still finds a book whose title has been edited."""
    return [_title(each.facts) for each in book.descriptions.all()]


def _name(entry: MetadataRecord) -> str:
    return plain_words(_path(entry.file).name)


def _stem(book: Book) -> list[str]:
    return [plain_words(_path(book.file_name).stem)]


_MATCH_KEYS = (
    _MatchKey(lambda entry: entry.slug.casefold(), lambda book: [book.slug.casefold()]),
    _MatchKey(_name, lambda book: [plain_words(_path(book.file_name).name)]),
    _MatchKey(_name, _stem),
    _MatchKey(lambda entry: plain_words(_path(entry.file).stem), _stem),
    _MatchKey(lambda entry: entry.file.casefold(), lambda book: [book.slug.casefold()]),
    _MatchKey(
        lambda entry: str(entry.facts.get("gutenberg_id", "")),
        lambda book: [_number(book)],
        for_every_copy=True,
    ),
    _MatchKey(_name, lambda book: filter(_CODE.fullmatch, _stem(book)[0].split())),
    _MatchKey(lambda entry: _title(entry.facts), _titles, sure=False),
)
