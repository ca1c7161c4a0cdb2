"""Write rows as JSON Lines or CSV, piece by piece."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any

from annotations.sheets.formulas import guard

Rows = Iterable[Mapping[str, Any]]

# JSON allows these bare, but terminals obey some and `str.splitlines` breaks at others.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
# Sending each short line on its own would cost more than making it.
_LINES_PER_BLOCK = 200


@dataclass(frozen=True)
class Format:
    name: str
    media_type: str
    lines: Callable[[Sequence[str], Rows], Iterator[str]]
    file_mark: str = ""
    """What a file starts with, though a pipe does not."""

    def as_file(self, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
        lines = chain([self.file_mark], self.lines(columns, rows))
        while block := "".join(islice(lines, _LINES_PER_BLOCK)):
            yield block.encode()


def _jsonl_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    encoder = json.JSONEncoder(ensure_ascii=False, default=_timestamp)
    for row in rows:
        line = encoder.encode({name: row[name] for name in columns})
        yield _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _csv_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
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
            return _timestamp(value)
        case list() if all(isinstance(item, str) for item in value):
            return guard("|".join(value))
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return value


def _timestamp(moment: datetime) -> str:
    """ISO 8601, spelled as the REST API spells it."""
    return moment.isoformat().replace("+00:00", "Z")


JSONL = Format("jsonl", "application/x-ndjson", _jsonl_lines)
# Without a byte-order mark, Excel reads UTF-8 as the local code page.
CSV = Format("csv", "text/csv", _csv_lines, file_mark="\ufeff")
FORMATS = {JSONL.name: JSONL, CSV.name: CSV}
