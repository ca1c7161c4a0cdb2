"""Import labels from a CSV file: all of them, or none."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.importers import find_or_add_annotator, require_analysed
from annotations.actions.recording import recording
from annotations.exchange.replaying import Imported, replay
from annotations.exchange.statements import Statement
from annotations.models import Book
from annotations.sheets.labels import read_labels


def import_labels(
    book: Book, data: bytes, *, user: User | str, keep_authors: bool = False
) -> Imported:
    """A name for `user` stands for the command line, and creates an annotator if it is new.

    The labels are the user's, unless the file names several people or `keep_authors` is set. Only
    a curator or the command line may import other people's labels, or set roles and times.
    """
    if isinstance(user, User):
        require(user, "curate" if keep_authors else "add_label")
    is_trusted = isinstance(user, str) or user.has_perm("annotations.curate")
    other_books = set(Book.objects.exclude(pk=book.pk).values_list("slug", flat=True))
    sheet = read_labels(data, digest=book.digest, other_books=other_books)
    statements = sheet.statements
    if not is_trusted:
        if len(sheet.authors) > 1:
            raise UserError(
                "The file has labels by several people; keep only your own rows, or ask a curator."
            )
        if other := User.objects.filter(username__in=sheet.authors - {str(user)}).first():
            raise UserError(f"The file has labels by {other}; ask a curator to import them.")
        statements = list(map(_made_now, statements))
    elif len(sheet.authors) == 1 and not keep_authors:
        statements = [_handed_to(str(user), said) for said in statements]
    with (
        transaction.atomic(),
        recording(book, find_or_add_annotator(user), "Imported labels") as recorder,
    ):
        require_analysed(book)
        result = replay(recorder, statements, is_trusted=is_trusted, problems=sheet.problems)
    result.past += sheet.past
    return result


def _handed_to(username: str, said: Statement) -> Statement:
    """A role belongs to its author, and does not pass to another with the label."""
    return replace(said, author="", role=said.role if said.author == username else "")


def _made_now(said: Statement) -> Statement:
    """Nor can an annotator add to the random sample, on which the book's accuracy rests."""
    details = said.details | {"sampled": False}
    return replace(said, author="", role="", created=None, details=details)
