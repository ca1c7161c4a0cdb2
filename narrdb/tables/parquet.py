"""Write rows as Parquet, one row group at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from analysis.errors import UserError
from narrdb.tables.streams import Spool
from narrdb.tables.table import Type

_ARROW = {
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
_PREPARED = {Type.JSON: lambda value: json.dumps(value, ensure_ascii=False), Type.NUMBER: float}
# A group is held in memory whole: as Python's objects, as Arrow's, and encoded.
_GROUP_ROWS = 4000
_GROUP_CHARACTERS = 4_000_000


def parquet_blocks(types: Mapping[str, Type], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    schema = pa.schema({name: _ARROW[kind] for name, kind in types.items()})
    spool = Spool()
    with pq.ParquetWriter(spool, schema, compression="zstd") as writer:
        for group in _groups([name for name, kind in types.items() if kind is Type.TEXT], rows):
            columns = [_array(name, kind, group) for name, kind in types.items()]
            writer.write_batch(pa.record_batch(columns, schema=schema))
            yield spool.drain()
    yield spool.drain()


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


def _array(name: str, kind: Type, rows: Sequence[Mapping[str, Any]]) -> Any:
    values = [row[name] for row in rows]
    if prepare := _PREPARED.get(kind):
        values = [None if value is None else prepare(value) for value in values]
    try:
        return pa.array(values, _ARROW[kind])
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        raise UserError(f"Parquet cannot hold the column {name}; cast it to text.") from None
