"""A word list with scores: NRC-VAD in either version or its zip file, or anybody's own."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from analysis.document.language import Language
from analysis.emotion.lexicons import DIMENSIONS, WordList, as_key
from analysis.errors import UserError
from analysis.languages import DEFAULT, PROFILES
from analysis.readers.archives import Archive, is_zip
from annotations.sheets.cells import unguard
from annotations.sheets.reader import (
    SEPARATORS,
    Problems,
    Records,
    Row,
    as_text,
    heading_key,
    worksheets,
)

MAX_MEGABYTES = 100  # NRC-VAD's zip file holds a hundred translations
_MAX_LIST_MEGABYTES = 16
# The first of these that holds every score is taken for the file's own.
SCALES = (
    (0, 1),
    (-1, 1),
    (1, 5),
    (1, 7),
    (1, 9),
    (-2, 2),
    (-3, 3),
    (-4, 4),
    (-5, 5),
    (0, 10),
    (0, 100),
)
_LINES_SEARCHED = 100
_LONGEST_PHRASE = 12  # tokens
_NUMBER = re.compile(r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_HEADINGS = {
    "word": ("word", "term", "words", "token", "lemma", "entry", "phrase", "mot"),
    "valence": ("valence", "v", "val", "vmeansum", "score", "happs", "h", "happiness", "sentiment"),
    "arousal": ("arousal", "a", "aro", "ameansum"),
    "dominance": ("dominance", "d", "dom", "dmeansum"),
}


@dataclass(frozen=True)
class Read:
    words: WordList
    scale: tuple[float, float]


def read_lexicon(data: bytes, language: Language, scale: tuple[float, float] | None = None) -> Read:
    """Return the words with their scores put on 0 to 1. A word listed twice gets the mean."""
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UserError(f"The file is over the limit of {MAX_MEGABYTES} MB.")
    dimensions, rows = _rows([row for row in _records(data, language) if any(row[1])], language)
    found: dict[str, list[list[float]]] = {}
    problems = Problems()
    for row in rows:
        with problems.of(row):
            key = as_key(row["word"], language)
            scores = [_number(row, name) for name in dimensions]
            if 0 < len(key.split()) <= _LONGEST_PHRASE:
                found.setdefault(key, []).append(scores)
    problems.raise_if_any()
    if not found:
        raise UserError("The file has no words with scores.")
    low, high = scale = _scale([n for own in found.values() for row in own for n in row], scale)
    scores_of = {
        key: [
            round((sum(one) / len(one) - low) / (high - low), 6) for one in zip(*own, strict=True)
        ]
        for key, own in found.items()
    }
    return Read(WordList(dimensions, scores_of), scale)


def _records(data: bytes, language: Language) -> Records:
    if is_zip(data):
        if (archive := Archive(data)).is_book:
            return max(worksheets(data), key=len, default=[])
        data = _main_list(archive, language)
    if len(data) > _MAX_LIST_MEGABYTES * 2**20:
        raise UserError(f"The word list is over the limit of {_MAX_LIST_MEGABYTES} MB.")
    lines = as_text(data).split("\n")
    sample = [line for line in lines if line.strip()][: 2 * _LINES_SEARCHED]
    # The comma comes last, since it may be a decimal point.
    separator = max(
        sorted(SEPARATORS, key=",".__eq__),
        key=lambda mark: sum(
            100 * _is_scored(cells) + (len(cells) > 1) for _, cells in _split(sample, mark)
        ),
    )
    return list(_split(lines, separator))


def _split(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Line by line, so that an entry which is a quotation mark swallows no other."""
    for number, line in enumerate(lines, start=1):
        cells = line.split(separator)
        if '"' in line and len(line) < csv.field_size_limit():
            quoted = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            cells = quoted if len(quoted) > 1 else cells
        yield number, [cell.strip() for cell in cells]


def _main_list(archive: Archive, language: Language) -> bytes:
    """The list nearest the top with the shortest name: the others are parts and translations.

    Where files are named for their languages, the main one is in the default language.
    """
    paths = {PurePosixPath(member.filename.lower()): member for member in archive.visible()}
    lists = [
        path
        for path in paths
        if path.suffix in (".txt", ".tsv", ".csv")
        and not re.search("read.?me|licen[cs]e|terms|list.?of|change", path.stem)
    ]
    if not lists:
        raise UserError("The zip file holds no word list as .txt, .tsv or .csv.")
    if language is not DEFAULT:
        lists = [path for path in lists if language.name.lower() in path.stem] or lists
    main = min(lists, key=lambda one: ("lexicon" not in one.name, len(one.parts), len(one.name)))
    return archive.read(paths[main])


def _is_scored(cells: list[str]) -> bool:
    return any(map(_NUMBER.fullmatch, cells[1:]))


def _rows(records: Records, language: Language) -> tuple[tuple[str, ...], list[Row]]:
    start, places = _columns(records[:_LINES_SEARCHED])
    if start:
        places["word"] = _translated(records[start - 1][1], language) or places["word"]
    width = len(records[max(start - 1, 0)][1])
    rows = []
    for line, cells in records[start:]:
        if any(cells[max(width, len(places)) :]):
            raise UserError(f"Line {line} has too many cells; write decimals with a point.")
        rows.append(Row(line, {n: unguard(cells[i]) for n, i in places.items() if i < len(cells)}))
    if 2 * sum(bool(_NUMBER.fullmatch(row["word"])) for row in rows) > len(rows):
        raise UserError("The first column holds numbers; head the column of words with `word`.")
    return tuple(name for name in DIMENSIONS if name in places), rows


def _translated(headings: list[str], language: Language) -> int:
    """NRC-VAD's translations have the English word first, and "French Word" or the like last."""
    keys = list(map(heading_key, headings))
    if (own := heading_key(f"{language.name} word")) in keys:
        return keys.index(own)
    for other in PROFILES.values():
        if heading_key(f"{other.name} word") in keys:
            raise UserError(f"This list has {other.name} words, and no {language.name} ones.")
    return 0


def _columns(records: Records) -> tuple[int, dict[str, int]]:
    """The first row of entries, and the place of each column."""
    for index, (line, cells) in enumerate(records):
        if _is_scored(cells) and not any(map(_heading, cells[1:])):
            scores = len(list(filter(None, cells[1:])))
            # An unknown header would leave it unclear what each column is.
            is_headed = index and scores > 1 and all(records[index - 1][1][: scores + 1])
            if scores not in (1, 3) or (is_headed and len(records[index - 1][1]) > scores):
                raise UserError(
                    f"Line {line} has {scores} cells after its word. Add a header that names the "
                    "columns word, and valence, arousal or dominance."
                )
            return index, {name: i for i, name in enumerate(["word", *DIMENSIONS[:scores]])}
        names = list(map(_heading, cells))
        places = {name: names.index(name) for name in names if name}
        if len(cells) > 1 and places.keys() - {"word"}:
            if {"emotion", "affectdimension"} & set(map(heading_key, cells)):
                raise UserError(
                    "This list scores several emotions; keep the rows of one, without that column."
                )
            return index + 1, {"word": 0} | places
    raise UserError("No line has a word and then its scores, parted by tabs, commas or semicolons.")


def _heading(cell: str) -> str | None:
    key = heading_key(cell)
    key = re.sub("^(mean|avg|average)|(mean|avg|average|score)$", "", key) or key
    return next((name for name, own in _HEADINGS.items() if key in own), None)


def _number(row: Row, name: str) -> float:
    if not _NUMBER.fullmatch(row[name]):
        raise UserError(f"The {name} of {row['word'][:40]!r} is {row[name][:20]!r}, not a number.")
    return float(row[name].replace(",", ".").replace("−", "-"))


def _scale(scores: list[float], given: tuple[float, float] | None) -> tuple[float, float]:
    least, most = min(scores), max(scores)
    for low, high in [given] if given else SCALES:
        # A few scores may lie anywhere on 0 to 1, but a wider scale must show in its use.
        is_used = given or high - low <= 2 or 2 * (most - least) >= high - low
        if low <= least and most <= high and 0 < high - low < float("inf") and is_used:
            return low, high
    raise UserError(f"The scores run from {least:g} to {most:g}; give the scale that they are on.")
