"""Take an edit back. Its labels are kept, and those that they superseded stand again."""

from django.contrib.auth.models import User

from analysis.errors import UserError
from annotations.actions.changing import changing, require
from annotations.labelling.in_force import put_in_force
from annotations.models import Edit


def undo(edit: Edit, *, user: User) -> Edit:
    """One's own, or for a curator anybody's. Undoing it a second time changes nothing."""
    require(user, "add_label" if edit.user_id == user.pk else "curate")
    if edit.undoes_id:
        raise UserError("An undo cannot be undone; make the change again instead.")
    book = edit.book
    with changing(book):
        undoing, is_new = book.edits.get_or_create(
            undoes=edit, defaults={"user": user, "summary": f"Undid: {edit.summary}"}
        )
        if is_new:
            put_in_force(book, list(edit.labels.select_related("value_entity")))
    return undoing
