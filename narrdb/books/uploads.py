"""The pages that add books, and that import their metadata after a preview."""

from collections.abc import Iterable
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.errors import UserError
from analysis.readers.archives import MAX_ARCHIVE_BYTES, MAX_BOOK_BYTES, too_large
from annotations.actions.ingest import Ingest, IngestedFile
from annotations.actions.metadata import find_books, import_metadata
from annotations.admin.base import signed_in
from annotations.metadata.files import FIELDS, MAX_MEGABYTES, MetadataSource, read_metadata_file
from annotations.models import Book, Collection
from annotations.models.fields import NAME_LENGTH
from annotations.permissions import require
from annotations.sheets.reader import read_enough
from narrdb.web.rendering import is_fragment, render_page

_TOO_LARGE = too_large("the file", MAX_ARCHIVE_BYTES)

_ROWS_SHOWN = 8  # enough to see that the columns are right
_LABELS = {
    "file": "File name",
    "gutenberg_id": "Gutenberg number",
    "birth_year": "Author's birth year",
    "gender": "Author's gender",
    "year": "Year of publication",
    "released": "Gutenberg's release date",
}


def upload(request: HttpRequest) -> HttpResponse:
    """Add books. The script posts one file at a time, so that a folder may hold any number."""
    user = signed_in(request)
    require(user, "add_book")
    outcomes = []
    if request.method == "POST":
        ingest = Ingest(
            user,
            collection=request.POST.get("collection", ""),
            form=request.POST.get("form", ""),
            language=request.POST.get("language", "").strip().lower(),
        )
        ingest.check()
        outcomes = [
            outcome
            for file in request.FILES.getlist("files")
            if not str(file.name).startswith(".")
            for outcome in _add(file, ingest)
        ]
    if is_fragment(request):
        return render(request, "pages/upload_outcomes.html", {"outcomes": outcomes})
    return render_page(
        request,
        "pages/upload.html",
        "Add books",
        outcomes=outcomes,
        collections=Collection.objects.filter(criteria={}),
        forms=Book.Form.choices,
        name_length=NAME_LENGTH,
        book_limit=MAX_BOOK_BYTES,
        limit=MAX_ARCHIVE_BYTES,
        too_large=_TOO_LARGE,
    )


def metadata(request: HttpRequest) -> HttpResponse:
    """Preview or import a sheet. Each preview sends the file, so the server keeps nothing."""
    require(signed_in(request), "change_book")
    if request.method != "POST":
        return render_page(request, "pages/metadata.html", "Metadata", megabytes=MAX_MEGABYTES)
    context: dict[str, Any] = {}
    try:
        source = _source(request)
        context["choices"] = _choices(source)
        context |= _import_result(request, source)
    except UserError as error:
        context["problem"] = str(error)
    return render(request, "pages/metadata_preview.html", context)


def _add(file: UploadedFile, ingest: Ingest) -> Iterable[IngestedFile]:
    name = str(file.name)
    if (file.size or 0) > MAX_ARCHIVE_BYTES:
        return [IngestedFile(name, refusal=f"{name}: {_TOO_LARGE}")]
    return ingest.add_file(name, file.read())


def _source(request: HttpRequest) -> MetadataSource:
    files = request.FILES.getlist("sheet")
    if not files:
        raise UserError("Choose a file first.")
    chosen = {name: str(request.POST[name]) for name in FIELDS if name in request.POST}
    return read_metadata_file(read_enough(files[0].open(), MAX_MEGABYTES), chosen)


def _choices(source: MetadataSource) -> list[dict[str, Any]]:
    return [
        {
            "field": name,
            "label": _LABELS.get(name, name.capitalize()),
            "chosen": source.columns.get(name),
            "headings": source.headings,
        }
        for name in (FIELDS if source.is_sheet else ())
    ]


def _import_result(request: HttpRequest, source: MetadataSource) -> dict[str, Any]:
    matches = find_books(source.entries())
    if stored := "store" in request.POST:
        import_metadata(matches, source.origin, user=signed_in(request))
    return {
        "stored": stored,
        "matched": len(matches.pairs),
        "pairs": matches.pairs[:_ROWS_SHOWN],
        "notes": matches.notes(name_rows=source.is_sheet),
    }
