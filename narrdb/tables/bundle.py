"""A collection as one zip file to cite: every table, and a manifest of how they came about."""

import hashlib
import json
import zipfile
from collections.abc import Generator
from contextlib import closing
from typing import Any

from django.utils import timezone

from analysis.errors import UserError
from annotations.models import Collection, Label, StageRun
from narrdb.database.connection import read_snapshot
from narrdb.environment import software_versions
from narrdb.pipeline.freshness import Scope
from narrdb.pipeline.plan import STAGE_NAMES
from narrdb.tables.definitions import Table
from narrdb.tables.formats import DrainableBuffer, Format
from narrdb.tables.registry import TABLES
from narrdb.tables.rows import Row, Selection, select

MANIFEST = "manifest.json"
# The manifest has the one collection. Jobs and older scores are not its business.
_LEFT_OUT = {"collections", "studies", "study_rows", "axis_builds", "chunk_score_versions"}
_CITED_DIGITS = 16  # of the checksum: enough to tell any two bundles apart


def scope_of(collection: Collection) -> Scope:
    """What must be up to date for its bundle to be."""
    return Scope(STAGE_NAMES, collection.books.all())


def bundle(
    collection: Collection, chosen: Format, *, texts: bool = False
) -> Generator[bytes, None, None]:
    """The zip file, in blocks, from one snapshot. Close it if you stop early.

    The books' own words may be under copyright, and are left out unless `texts` is set.
    """
    if not collection.books.exists():
        raise UserError(f"The collection {collection} has no books.")
    return _blocks(collection, chosen, texts)


def _blocks(collection: Collection, chosen: Format, texts: bool) -> Generator[bytes, None, None]:
    buffer = DrainableBuffer()
    files = []
    left_out = _LEFT_OUT if texts else {*_LEFT_OUT, "texts"}
    with (
        read_snapshot(),
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for table in (table for name, table in TABLES.items() if name not in left_out):
            entry: dict[str, Any] = {"name": f"{table.name}.{chosen.name}", "rows": 0}
            names = [name for name in table.column_names if texts or not _is_excerpt(table, name)]
            scope = collection.name if table.book_column else None
            selection = select(table, collection=scope, columns=",".join(names))
            digest = hashlib.sha256()
            with (
                closing(_counted(selection, entry)) as rows,
                archive.open(entry["name"], "w", force_zip64=True) as member,
            ):
                for block in chosen.as_file(selection.types, rows):
                    digest.update(block)
                    member.write(block)
                    yield buffer.drain()
            columns = {name: table.column(name).description for name in names}
            files.append({**entry, "sha256": digest.hexdigest(), "columns": columns})
        checksums = "".join(f"{file['sha256']}  {file['name']}\n" for file in files)
        archive.writestr("SHA256SUMS", checksums)
        manifest = _manifest(collection, hashlib.sha256(checksums.encode()).hexdigest(), files)
        manifest["holds_texts"] = texts
        archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1))
    yield buffer.drain()


def _is_excerpt(table: Table, column: str) -> bool:
    """Whether the column copies the book's text, as `text` does in every table but `comments`."""
    return column == "text" and table.name != "comments"


def _counted(selection: Selection, entry: dict[str, Any]) -> Generator[Row, None, None]:
    with closing(selection.stream()) as rows:
        for row in rows:
            entry["rows"] += 1
            yield row


def _manifest(collection: Collection, digest: str, files: list[dict[str, Any]]) -> dict[str, Any]:
    made, used = timezone.now(), software_versions()
    books = {
        book.pk: {
            "slug": book.slug,
            "title": book.title,
            "status": book.status,
            "sha256": book.digest,
            "stages": {},
        }
        for book in collection.books.order_by("slug")
    }
    for run in StageRun.objects.filter(book__collections=collection):
        books[run.book_id]["stages"] |= {run.stage: run.inputs | run.provenance}  # type: ignore[operator]
    labels = Label.objects.public().filter(book__collections=collection)
    return {
        "citation": (
            f"{collection.name} [data set]. Made with narrdb {used['narrdb']}, {made:%Y-%m-%d}. "
            f"SHA-256 {digest[:_CITED_DIGITS]}."
        ),
        "sha256": digest,
        "created": made.isoformat(timespec="seconds"),
        "collection": {"name": collection.name, "criteria": collection.criteria},
        "versions": used,
        "last_label": labels.values_list("pk", flat=True).first(),
        "books": list(books.values()),
        "files": files,
    }
