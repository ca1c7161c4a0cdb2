"""Import labels from a CSV file: all of them, or none."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from annotations.actions.changing import require
from annotations.actions.importers import find_or_add_annotator, require_analysed
from annotations.actions.recording import recording
from annotations.exchange.replaying import Imported, replay
from annotations.exchange.statements import Statement
from annotations.models import Book, Source
from annotations.sheets.labels import read_labels


def import_labels(book: Book, data: bytes, *, user: User | str) -> Imported:
    """A name for `user` stands for the command line, and creates an annotator if it is new.

    A row keeps the author that it names, and is otherwise the user's. Only a curator or the
    command line may import other people's rows, or set roles and times.
    """
    if isinstance(user, User):
        require(user, "add_label")
    other_books = set(Book.objects.exclude(pk=book.pk).values_list("slug", flat=True))
    sheet = read_labels(data, digest=book.digest, other_books=other_books)
    statements, is_trusted = sheet.statements, True
    if isinstance(user, User) and not user.has_perm("annotations.curate"):
        statements, is_trusted = _own_statements(book, user, statements), False
    with (
        transaction.atomic(),
        recording(book, find_or_add_annotator(user), "Imported labels") as recorder,
    ):
        require_analysed(book)
        result = replay(recorder, statements, is_trusted=is_trusted, problems=sheet.problems)
    result.past += sheet.past
    result.left_to_curators = len(sheet.statements) - len(statements)
    return result


def _own_statements(book: Book, user: User, statements: list[Statement]) -> list[Statement]:
    """Those that an annotator may import, as made now unless they were exported from this book.

    Its time is how an exported label is known again, or found to have been replaced since.
    """
    roles = dict(book.labels.filter(user=user).values_list("created", "role"))
    own = []
    for said in statements:
        role = roles.get(said.created) if said.created else None
        if said.author in ("", user.username) and role != Source.CURATOR:
            # An annotator cannot add to the random sample, on which the book's accuracy rests, or
            # to the blind answers, on which agreement does.
            details = said.details | {"sampled": False}
            created = said.created if role else None
            own.append(
                replace(
                    said, author="", role="", created=created, details=details, made_blind=False
                )
            )
    return own
