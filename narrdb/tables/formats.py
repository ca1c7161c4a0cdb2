"""Write rows as JSON Lines, CSV or Parquet, piece by piece."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from annotations.sheets.formulas import guard
from narrdb.tables.table import Type

Rows = Iterable[Mapping[str, Any]]

# JSON allows these bare, but terminals obey some and `str.splitlines` breaks at others.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
# Sending each short line on its own would cost more than making it.
_BLOCK_CHARACTERS = 100_000


@dataclass(frozen=True)
class TextFormat:
    name: str
    media_type: str
    lines: Callable[[Iterable[str], Rows], Iterator[str]]
    file_mark: str = ""
    """What a file starts with, though a pipe does not."""

    @property
    def content_type(self) -> str:
        return f"{self.media_type}; charset=utf-8"

    def as_file(self, columns: Iterable[str], rows: Rows) -> Iterator[bytes]:
        block, size = [self.file_mark], 0
        for line in self.lines(columns, rows):
            block.append(line)
            if (size := size + len(line)) > _BLOCK_CHARACTERS:
                yield "".join(block).encode()
                block, size = [], 0
        yield "".join(block).encode()


class Parquet:
    name = "parquet"
    media_type = content_type = "application/vnd.apache.parquet"

    def as_file(self, columns: Mapping[str, Type], rows: Rows) -> Iterator[bytes]:
        # Arrow is slow to import.
        from narrdb.tables.parquet import parquet_blocks

        return parquet_blocks(columns, rows)


Format = TextFormat | Parquet


def _jsonl_lines(columns: Iterable[str], rows: Rows) -> Iterator[str]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_as_json)
    for row in rows:
        line = encoder.encode({name: row[name] for name in columns})
        yield _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _csv_lines(columns: Iterable[str], rows: Rows) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for values in chain([columns], ([row[name] for name in columns] for row in rows)):
        writer.writerow(map(_cell, values))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _cell(value: object) -> object:
    match value:
        case str():
            return guard(value)
        case datetime():
            return _as_json(value)
        case np.ndarray():
            return json.dumps(_as_json(value))
        case list() if all(isinstance(item, str) for item in value):
            return guard("|".join(value))
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return value


def _as_json(value: datetime | np.ndarray) -> Any:
    """Times are in ISO 8601, spelled as the REST API spells them."""
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    return value.tolist()


JSONL = TextFormat("jsonl", "application/x-ndjson", _jsonl_lines)
# Without a byte-order mark, Excel reads UTF-8 as the local code page.
CSV = TextFormat("csv", "text/csv", _csv_lines, file_mark="\ufeff")
PARQUET = Parquet()
FORMATS: dict[str, Format] = {one.name: one for one in (JSONL, CSV, PARQUET)}
