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
    LEXEMES = "tsvector"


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
    stages: tuple[str, ...] = ()
    """The last stages that its rows come from. It is not served while they are stale."""
    book_column: str = "book"
    """Empty if its rows belong to no book."""
    hides_rows: bool = False
    """Whether `source` leaves out blind rows, on which a user's condition must never be tried."""
    has_view: bool = True
    """Without one it is read from `source`, which users' SQL cannot do."""
    batch: int = 1000
    """Rows read at once. A thousand chunks with their vectors take a few MB."""

    @property
    def exported(self) -> list[Column]:
        """Lexemes are there for conditions in SQL, and say nothing that the text does not."""
        return [column for column in self.columns if column.type is not Type.LEXEMES]

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.exported]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)
