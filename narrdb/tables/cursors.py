"""A page's cursor is the key of the row before it, so paging costs the same at any depth."""

from typing import Any

from django.core import signing

from analysis.errors import UserError
from narrdb.tables.table import Table


def cursor_at(table: Table, key: list[Any]) -> str:
    return _signer(table).sign_object(key)


def key_in(table: Table, cursor: str) -> list[Any]:
    try:
        return _signer(table).unsign_object(cursor)
    except signing.BadSignature:
        raise UserError("That cursor is not one of this table's; start again without it.") from None


def _signer(table: Table) -> signing.Signer:
    """Signed, so that whatever comes back is a key of the right length and types."""
    return signing.Signer(salt=f"narrdb cursor {table.name} {table.key}")
