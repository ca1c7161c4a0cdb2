"""What a table's definition consists of."""

from dataclasses import dataclass
from enum import Enum

from annotations.models.fields import DIMENSIONS

SCHEMA = "corpus"


class Type(Enum):
    """A column's type in its view. Every column is cast, so storage may change beneath it."""

    TEXT = "text"
    INTEGER = "integer"
    BIGINT = "bigint"
    NUMBER = "double precision"
    BOOLEAN = "boolean"
    TIME = "timestamptz"
    TEXTS = "text[]"
    VECTOR = f"halfvec({DIMENSIONS})"
    JSON = "jsonb"


@dataclass(frozen=True)
class Column:
    name: str
    expression: str
    type: Type
    description: str
    nullable: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    source: str
    """The SQL that follows FROM."""
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """Columns that are never null, identify a row, and sort the table into reading order."""
    book_column: str = "book"

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return self.columns[self.column_names.index(name)]
