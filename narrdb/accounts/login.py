"""A way in for whoever starts the server, with no default password."""

import secrets
from contextlib import suppress
from itertools import count

from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.urls import reverse

from annotations.locks import lock_until_commit


@transaction.atomic
def ensure_administrator(*, with_password: bool = True) -> tuple[User, str | None]:
    """The first superuser, and its random password if it had to be created with one."""
    lock_until_commit("administrator")
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return user, None
    # An import of labels may have made an "admin" already, who must not gain rights by that.
    names = ("admin" if number == 1 else f"admin{number}" for number in count(1))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    password = secrets.token_urlsafe(15) if with_password else None
    return User.objects.create_superuser(name, password=password), password


def login_path(user: User) -> str:
    """Return the path of a link that logs the user in once."""
    return reverse("login-link", args=[user.pk, _signer(user).sign("link")])


def user_for(user_id: int, token: str) -> User | None:
    """The link's user, locked until the transaction ends so that two visits cannot both use it."""
    user = User.objects.select_for_update().filter(pk=user_id, is_active=True).first()
    if user:
        with suppress(signing.BadSignature):
            _signer(user).unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
            return user
    return None


def _signer(user: User) -> signing.TimestampSigner:
    """A link signs the time of the user's last login, so using it spends it.

    Django's tokens for passwords drop the microseconds, which would let a quick second use through.
    """
    last_login = user.last_login.timestamp() if user.last_login else None
    salt = f"narrdb login link {user.pk} {user.password} {last_login}"
    return signing.TimestampSigner(salt=salt, sep=".")
