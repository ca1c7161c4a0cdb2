"""The table `labels` for one person, with the blind labels that they may see."""

from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from annotations.models import Book
from narrdb.tables.definitions.history import EVERY_LABEL, LABELS
from narrdb.tables.definitions.parts import IS_PUBLIC

COLUMNS = [*LABELS.column_names, "blind"]
_SELECTED = ", ".join([*(column.expression for column in LABELS.columns), f"NOT {IS_PUBLIC}"])
_QUERY = f"SELECT {_SELECTED} FROM {EVERY_LABEL} WHERE label.id = ANY(%s) ORDER BY label.id"


def label_rows(book: Book, user: User) -> list[dict[str, Any]]:
    visible = list(book.labels.visible_to(user).values_list("pk", flat=True))
    with connection.cursor() as cursor:
        cursor.execute(_QUERY, [visible])
        return [dict(zip(COLUMNS, record, strict=True)) for record in cursor.fetchall()]
