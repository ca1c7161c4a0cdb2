"""What imports share: the user in whose name they run, and a book that is ready for them."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from analysis.errors import UserError
from annotations.models import Book
from annotations.roles import ANNOTATOR, give_role


def find_or_add_annotator(user: User | str) -> User:
    """A name that no user has creates an annotator without a password."""
    if not isinstance(user, str):
        return user
    try:
        username = User._meta.get_field("username").clean(User.normalize_username(user), None)
    except ValidationError:
        raise UserError(
            f"A user's name has 1 to 150 letters, digits and @ . + - _, unlike {user!r}."
        ) from None
    found, is_new = User.objects.get_or_create(
        username=username, defaults={"password": make_password(None)}
    )
    if is_new:
        give_role(found, ANNOTATOR)
    return found


def require_analysed(book: Book) -> None:
    """A book whose language has no models is never analysed, and is as ready as it gets."""
    if book.has_models and not book.runs.filter(stage="speakers", results__gt=0).exists():
        raise UserError(f"{book} has not been analysed yet; run `narrdb rerun {book.slug}` first.")
