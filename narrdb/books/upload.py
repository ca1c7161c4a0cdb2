"""Add books from the browser."""

from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.readers.archives import MAX_ARCHIVE_BYTES, MAX_BOOK_BYTES, too_large
from annotations.actions.changing import require
from annotations.actions.intake import Intake, Outcome
from annotations.admin.access import signed_in
from annotations.models import Book, Collection
from annotations.models.fields import NAME_LENGTH
from narrdb.web.rendering import is_fragment, render_page

_TOO_LARGE = too_large("the file", MAX_ARCHIVE_BYTES)


def upload(request: HttpRequest) -> HttpResponse:
    """The page's script posts one file at a time, so that a folder may hold any number."""
    user = signed_in(request)
    require(user, "add_book")
    outcomes = []
    if request.method == "POST":
        intake = Intake(
            user,
            collection=request.POST.get("collection", ""),
            form=request.POST.get("form", ""),
            language=request.POST.get("language", "").strip().lower(),
        )
        intake.check()
        outcomes = [
            outcome
            for file in request.FILES.getlist("files")
            if not str(file.name).startswith(".")
            for outcome in _add(file, intake)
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


def _add(file: UploadedFile, intake: Intake) -> Iterable[Outcome]:
    name = str(file.name)
    if (file.size or 0) > MAX_ARCHIVE_BYTES:
        return [Outcome(name, refusal=f"{name}: {_TOO_LARGE}")]
    return intake.add_file(name, file.read())
