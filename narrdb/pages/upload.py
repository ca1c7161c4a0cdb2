"""Add books from the browser."""

from dataclasses import dataclass

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.errors import UserError
from analysis.reading.files import MAX_BOOK_BYTES, read_book
from annotations.actions.books import Added, add_book
from annotations.actions.changing import require
from annotations.admin.access import signed_in
from annotations.models import Collection
from annotations.models.fields import NAME_LENGTH
from narrdb.pages.rendering import is_fragment, render_page

_TOO_LARGE = f"the file is larger than the limit of {MAX_BOOK_BYTES // 2**20} MB; split it up."


class UploadForm(forms.Form):
    collection = forms.CharField(required=False, max_length=NAME_LENGTH)


@dataclass(frozen=True)
class Outcome:
    """What became of one file."""

    name: str
    added: Added | None = None
    refusal: str = ""


def upload(request: HttpRequest) -> HttpResponse:
    """The page's script posts one file at a time, so that a folder may hold any number."""
    user = signed_in(request)
    require(user, "add_book")
    outcomes = []
    if request.method == "POST":
        form = UploadForm(request.POST)
        if not form.is_valid():
            raise UserError(f"A collection's name may have at most {NAME_LENGTH} characters.")
        outcomes = [
            _add(file, form.cleaned_data["collection"], user)
            for file in request.FILES.getlist("files")
            if not str(file.name).startswith(".")
        ]
    if is_fragment(request):
        return render(request, "pages/upload_outcomes.html", {"outcomes": outcomes})
    return render_page(
        request,
        "pages/upload.html",
        "Add books",
        outcomes=outcomes,
        collections=Collection.objects.all(),
        name_length=NAME_LENGTH,
        limit=MAX_BOOK_BYTES,
        too_large=_TOO_LARGE,
    )


def _add(file: UploadedFile, collection: str, user: User) -> Outcome:
    name = str(file.name)
    if (file.size or 0) > MAX_BOOK_BYTES:
        return Outcome(name, refusal=f"{name}: {_TOO_LARGE}")
    try:
        document = read_book(name, file.read())
        return Outcome(name, add_book(document, user=user, file_name=name, collection=collection))
    except UserError as error:
        return Outcome(name, refusal=str(error))
