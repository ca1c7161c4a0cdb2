"""Read the Project Dialogism Novel Corpus (Vishnubhotla, Hammond and Hirst, 2022)."""

import ast
import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from analysis.document.characters import Constraints, KnownCharacter
from analysis.document.spans import Span, overlapping
from analysis.document.turns import Turn, innermost
from analysis.errors import UserError
from analysis.quotations.nesting import at_depth
from analysis.readers.document import Author, Document, Metadata, one_line
from analysis.readers.files import read_book

TEST_NOVELS = (
    "HowardsEnd",
    "PrideAndPrejudice",
    "TheAgeOfInnocence",
    "TheInvisibleMan",
    "TheSignOfTheFour",
)
_GENDERS = {"F": "female", "M": "male"}
CREDIT = "the Project Dialogism Novel Corpus (Vishnubhotla, Hammond and Hirst)"
FILES = ("novel_text.txt", "quotation_info.csv", "character_info.csv")
_INNER_CAPITAL = re.compile(r"(?<=\w)(?=[A-Z])")


@dataclass(frozen=True)
class GoldQuotation:
    """`kind` is explicit, anaphoric or implicit. A speaker such as `_group` is no one person."""

    stretches: tuple[Span, ...]
    speaker: str
    addressees: tuple[str, ...]
    kind: str


@dataclass(frozen=True)
class GoldCharacter:
    """`gender` is female, male or unknown; `rank` is major, intermediate or minor."""

    name: str
    aliases: tuple[str, ...]
    gender: str
    rank: str


@dataclass(frozen=True)
class Novel:
    name: str
    text: str
    quotations: tuple[GoldQuotation, ...]
    cast: tuple[GoldCharacter, ...]
    # Of the turns that are marked. PDNC gives speech within speech to the outermost speaker.
    depth: int | None = 0  # None for the innermost

    def marked(self, turns: Sequence[Turn]) -> dict[int, Turn]:
        """Return by index the turns as this corpus would mark them: flat, and without letters."""
        return innermost(turns) if self.depth is None else at_depth(self.text, turns, self.depth)


def training_folders(root: Path) -> list[Path]:
    return [folder for folder in _folders(root) if folder.name not in TEST_NOVELS]


def test_folders(root: Path) -> list[Path]:
    return [folder for folder in _folders(root) if folder.name in TEST_NOVELS]


def read_novel(folder: Path) -> Novel:
    """The novel with its quotations in order, and everyone called by their main name."""
    cast = tuple(_character(row) for row in read_rows(folder / "character_info.csv"))
    main_names = {alias: person.name for person in cast for alias in person.aliases}
    main_names |= {person.name: person.name for person in cast}
    quotations = [_quotation(row, main_names) for row in read_rows(folder / "quotation_info.csv")]
    quotations.sort(key=lambda quotation: quotation.stretches)
    text = (folder / "novel_text.txt").read_text(encoding="utf-8")
    return Novel(folder.name, text, tuple(quotations), cast)


def _folders(root: Path) -> list[Path]:
    return sorted(path.parent for path in root.glob("*/novel_text.txt"))


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _character(row: Mapping[str, str]) -> GoldCharacter:
    return GoldCharacter(
        name=row["Main Name"].strip(),
        aliases=tuple(sorted({alias.strip() for alias in ast.literal_eval(row["Aliases"])})),
        gender=_GENDERS.get(row["Gender"], "unknown"),
        rank=row["Category"],
    )


def _quotation(row: Mapping[str, str], main_names: Mapping[str, str]) -> GoldQuotation:
    def resolve(name: str) -> str:
        return main_names.get(name.strip(), name.strip())

    return GoldQuotation(
        stretches=tuple(sorted(Span(*pair) for pair in ast.literal_eval(row["quoteByteSpans"]))),
        speaker=resolve(row["speaker"]),
        addressees=tuple(resolve(name) for name in ast.literal_eval(row["addressees"])),
        kind=row["quoteType"].lower() or "implicit",
    )


def imported_cast(novel: Novel) -> Constraints:
    """The novel's cast, as `narrdb import_cast` would give it."""
    people = [person for person in novel.cast if not person.name.startswith("_")]
    return Constraints(
        tuple(
            KnownCharacter.listed(
                key,
                person.name,
                person.aliases,
                None if person.gender == "unknown" else person.gender,
            )
            for key, person in enumerate(people)
        )
    )


def true_quotations(novel: Novel, turns: Sequence[Turn]) -> list[GoldQuotation | None]:
    """For each turn, the true quotation that it shares most text with."""
    marked = novel.marked(turns)
    indices, spans = list(marked), [turn.span for turn in marked.values()]
    shared: list[Counter[int]] = [Counter() for _ in turns]
    for number, quotation in enumerate(novel.quotations):
        for stretch in quotation.stretches:
            for turn in overlapping(spans, stretch):
                shared[indices[turn]][number] += spans[turn].overlap(stretch)
    return [novel.quotations[counts.most_common(1)[0][0]] if counts else None for counts in shared]


@dataclass(frozen=True)
class AnnotatedBook:
    document: Document
    turns: list[tuple[Turn, str]]
    """In order, each with its speaker."""
    cast: tuple[GoldCharacter, ...]


def read_folder(folder: Path) -> AnnotatedBook:
    """Return a novel's folder as a book to be stored, checked as any user's input is."""
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise UserError(f"{folder} is no PDNC novel's folder: it lacks {', '.join(missing)}.")
    document = read_book(FILES[0], (folder / FILES[0]).read_bytes())
    try:
        novel = read_novel(folder)
        title, metadata = _indexed(folder.resolve(), document.metadata)
        turns = _turns(novel)
    except KeyError as error:
        raise UserError(f"{folder.name}: a table lacks the column {error}.") from None
    except (ValueError, SyntaxError, TypeError, AttributeError, csv.Error) as error:
        raise UserError(f"{folder.name}: a file is not as PDNC writes it ({error}).") from None
    stretches = [stretch for turn, _ in turns for stretch in turn.stretches]
    edges = [0, *(edge for stretch in stretches for edge in stretch), len(novel.text)]
    if novel.text != document.text or not all(
        isinstance(second, int) and first <= second for first, second in pairwise(edges)
    ):
        raise UserError(f"{folder.name}: the quotations overlap, or do not fit {FILES[0]}.")
    # Labels outside the body would be inactive.
    spans = [document.body, *stretches]
    body = Span(min(span.start for span in spans), max(span.end for span in spans))
    document = replace(document, body=body, title=title, metadata=metadata)
    return AnnotatedBook(document, turns, novel.cast)


def _turns(novel: Novel) -> list[tuple[Turn, str]]:
    """A quotation that another interrupts becomes two turns, as turns cannot nest."""
    stretches = sorted(
        (stretch, number)
        for number, quotation in enumerate(novel.quotations)
        for stretch in quotation.stretches
        if stretch.start != stretch.end
    )
    return [
        (Turn(tuple(stretch for stretch, _ in run)), novel.quotations[number].speaker)
        for number, run in groupby(stretches, key=lambda pair: pair[1])
    ]


def _indexed(folder: Path, known: Metadata) -> tuple[str, Metadata]:
    """The title, and `known` with the author and year from the indexes beside the folder."""
    novel = _entry(folder.parent / "PDNC-Novel-Index.csv", "Folder Name", folder.name)
    if not novel:
        return one_line(_INNER_CAPITAL.sub(" ", folder.name)), known
    writer = _entry(folder.parent / "PDNC-Author-Index.csv", "Author Code", novel["Author Code"])
    authors = (_author(writer),) if writer else known.authors
    year = _year(novel["Year of First Publication"]) or known.year
    return one_line(novel["Novel Title"] or folder.name), replace(known, authors=authors, year=year)


def _author(row: dict[str, str]) -> Author:
    name = one_line(f"{row['Given Name(s)']} {row['Surname(s)']}")
    return Author(name, _year(row["Date of Birth (YYYY-MM-DD)"]), _GENDERS.get(row["Sex"], ""))


def _year(cell: str) -> int | None:
    """The indexes write 1878.0 and 1843-04-15."""
    return int(match[0]) if (match := re.search(r"\b\d{4}\b", cell.replace(",", ""))) else None


def _entry(index: Path, column: str, key: str) -> dict[str, str]:
    rows = read_rows(index) if key and index.is_file() else []
    return next((row for row in rows if row[column] == key), {})
