"""The files that a book can be taken away as."""

import io
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from annotations.actions.changing import require
from annotations.exchange.booknlp import export_booknlp
from annotations.exchange.editions import UNPLACED_COLUMNS, transpose
from annotations.models import Book
from narrdb.history.tables import LABELS_WITH_BLIND
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.tables.catalogue import TABLES
from narrdb.tables.formats import CSV, Rows
from narrdb.tables.rows import select


def labels(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    visible = set(book.labels.visible_to(cast(User, request.user)).values_list("pk", flat=True))
    with closing(select(LABELS_WITH_BLIND, book=book.slug).stream()) as rows:
        shown = (row for row in rows if row["id"] in visible)
        return _sheet(f"{slug}-labels", LABELS_WITH_BLIND.column_names, shown)


def table(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    selection = select(TABLES[name], book=book.slug)
    require_fresh(selection.scope)
    with closing(selection.stream()) as rows:
        return _sheet(f"{slug}-{name}", TABLES[name].column_names, rows)


def booknlp(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    require_fresh(Scope.of_book(book, "speakers"))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in export_booknlp(book).items():
            archive.writestr(name, content)
    return _attachment(f"{slug}-booknlp.zip", "application/zip", buffer.getvalue())


def unplaced(request: HttpRequest, slug: str, old: str) -> HttpResponse:
    require(cast(User, request.user), "curate")
    _, rows = transpose(get_object_or_404(Book, slug=old), get_object_or_404(Book, slug=slug))
    return _sheet(f"{old}-unplaced", UNPLACED_COLUMNS, map(asdict, rows))


def _sheet(name: str, columns: Sequence[str], rows: Rows) -> HttpResponse:
    content = b"".join(CSV.as_file(columns, rows))
    return _attachment(f"{name}.csv", CSV.content_type, content)


def _attachment(name: str, media_type: str, content: bytes) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type=media_type, headers=headers)
