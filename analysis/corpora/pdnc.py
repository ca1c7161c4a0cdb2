"""The Project Dialogism Novel Corpus (Vishnubhotla, Hammond and Hirst)."""

import ast
import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from analysis.document.spans import Span

TEST_NOVELS = (
    "HowardsEnd",
    "PrideAndPrejudice",
    "TheAgeOfInnocence",
    "TheInvisibleMan",
    "TheSignOfTheFour",
)
_GENDERS = {"F": "female", "M": "male"}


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
