"""Carry a book's labels over to another edition of its text."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.importers import find_or_add_annotator, require_analysed
from annotations.actions.recording import recording
from annotations.exchange.editions import Unplaced, transpose
from annotations.exchange.replaying import Imported, replay
from annotations.models import Book


@dataclass(frozen=True)
class Carried:
    imported: Imported
    unplaced: list[Unplaced]


def carry_labels(old: Book, new: Book, *, user: User | str) -> Carried:
    """The labels keep their authors, roles and times. A name stands for the command line."""
    require(user if isinstance(user, User) else None, "curate")
    if old == new:
        raise UserError("Choose two different books.")
    require_analysed(new)
    statements, unplaced = transpose(old, new)
    summary = f"Carried labels over from {old} ({old.slug})"
    with transaction.atomic(), recording(new, find_or_add_annotator(user), summary) as recorder:
        return Carried(replay(recorder, statements, is_trusted=True), unplaced)
