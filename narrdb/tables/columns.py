"""Columns and joins that many tables share."""

from narrdb.tables.table import Column, Type

BOOK = Column("book", "book.slug", Type.TEXT, "The book's slug.")
IS_PUBLIC = "(assignment.is_blind IS NOT TRUE OR assignment.closed IS NOT NULL)"


def with_book(table: str, alias: str) -> str:
    """A stored table joined to its book."""
    return f"{table} AS {alias} JOIN annotations_book AS book ON book.id = {alias}.book_id"


def offsets(alias: str) -> tuple[Column, Column]:
    return (
        Column("start_char", f"{alias}.start_char", Type.INTEGER, "Offset where it starts."),
        Column("end_char", f"{alias}.end_char", Type.INTEGER, "Offset just past its end."),
    )


def searchable(alias: str) -> tuple[Column, ...]:
    return (
        Column("embedding", f"{alias}.embedding", Type.VECTOR, "Its vector, of unit length."),
        Column("progress", f"{alias}.progress", Type.NUMBER, "Its place in the body, 0 to 1."),
        Column("lexemes", f"{alias}.words", Type.LEXEMES, "For `@@`, indexed. Not exported."),
        Column("language", f"{alias}.language", Type.TEXT, "Compare vectors only within one."),
    )


def name_of(entity: str, key: str) -> str:
    """The name of an entity that is joined by `key`.

    PostgreSQL may try a user's condition on every entity before it joins, and an error would then
    quote a name that only a blind label has given. A security barrier would prevent that too, but
    also the use of indexes in joins.
    """
    return f"CASE WHEN {entity}.id = {key} THEN {entity}.name END"


def if_listed(field: str) -> str:
    """A field of `entity`, guarded for the same reason as in `name_of`."""
    return f"CASE WHEN entity.is_listed THEN entity.{field} END"
