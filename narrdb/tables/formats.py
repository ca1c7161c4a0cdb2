"""Write rows as JSON Lines, CSV or Parquet, block by block."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

import numpy as np

from analysis.errors import UserError
from annotations.sheets.cells import guard
from narrdb.tables.definitions import Type

Rows = Iterable[Mapping[str, Any]]
# JSON allows these bare, but terminals obey some and `str.splitlines` breaks at others.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
# Sending each short line on its own would cost more than making it.
_BLOCK_CHARACTERS = 100_000
_PREPARED = {Type.JSON: lambda value: json.dumps(value, ensure_ascii=False), Type.NUMBER: float}
# A Parquet row group is held in memory whole: as Python's objects, as Arrow's, and encoded.
_GROUP_ROWS = 4000
_GROUP_CHARACTERS = 4_000_000


class DrainableBuffer(io.RawIOBase):
    """A file that keeps what is written to it only until it is drained."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._written = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._blocks.append(block := bytes(data))
        self._written += len(block)
        return len(block)

    def tell(self) -> int:
        return self._written

    def drain(self) -> bytes:
        data, self._blocks = b"".join(self._blocks), []
        return data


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
        import pyarrow as pa
        import pyarrow.parquet as pq

        arrow_types = {
            Type.TEXT: pa.string(),
            Type.INTEGER: pa.int32(),
            Type.BIGINT: pa.int64(),
            Type.NUMBER: pa.float64(),
            Type.BOOLEAN: pa.bool_(),
            Type.TIME: pa.timestamp("us", tz="UTC"),
            Type.TEXTS: pa.list_(pa.string()),
            Type.VECTOR: pa.list_(pa.float32()),
            Type.JSON: pa.string(),
        }

        def array(name: str, kind: Type, group: Rows) -> Any:
            values = [row[name] for row in group]
            if prepare := _PREPARED.get(kind):
                values = [None if value is None else prepare(value) for value in values]
            try:
                return pa.array(values, arrow_types[kind])
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                raise UserError(
                    f"Parquet cannot hold the column {name}; cast it to text."
                ) from None

        schema = pa.schema({name: arrow_types[kind] for name, kind in columns.items()})
        texts = [name for name, kind in columns.items() if kind is Type.TEXT]
        buffer = DrainableBuffer()
        with pq.ParquetWriter(buffer, schema, compression="zstd") as writer:
            for group in _groups(texts, rows):
                arrays = [array(name, kind, group) for name, kind in columns.items()]
                writer.write_batch(pa.record_batch(arrays, schema=schema))
                yield buffer.drain()
        yield buffer.drain()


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


def _groups(
    texts: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> Iterator[list[Mapping[str, Any]]]:
    group, characters = [], 0
    for row in rows:
        group.append(row)
        characters += sum(len(row[name] or "") for name in texts)
        if len(group) == _GROUP_ROWS or characters > _GROUP_CHARACTERS:
            yield group
            group, characters = [], 0
    if group:
        yield group


JSONL = TextFormat("jsonl", "application/x-ndjson", _jsonl_lines)
# Without a byte-order mark, Excel reads UTF-8 as the local code page.
CSV = TextFormat("csv", "text/csv", _csv_lines, file_mark="\ufeff")
PARQUET = Parquet()
FORMATS: dict[str, Format] = {one.name: one for one in (JSONL, CSV, PARQUET)}
