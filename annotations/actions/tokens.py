"""Each user's one token for the REST API, of which only a hash is stored."""

from hashlib import sha256
from typing import Any

from django.contrib.auth.hashers import get_hasher
from django.contrib.auth.models import User
from django.db import transaction
from rest_framework.authtoken.models import Token

from analysis.errors import UserError

_KEY_LENGTH = 40  # of the column, which leaves 132 bits of the hash


def hash_token(token: str) -> str:
    """Return "sha256 " and the start of the token's hash. A token is random, so needs no salt.

    The space tells a hash from a token, and keeps it from being accepted in a header even by a
    release that stored the tokens themselves.
    """
    return f"sha256 {sha256(token.encode()).hexdigest()}"[:_KEY_LENGTH]


@transaction.atomic
def issue_token(user: User, *, replace: bool = False) -> str:
    """Return a new token, which cannot be read again afterwards."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if replace:
        revoke_token(user)
    elif Token.objects.filter(user=user).exists():
        raise UserError(
            f"{user} has a token, which cannot be shown again; add --new to replace it."
        )
    token: str = Token.generate_key()
    Token.objects.create(user=user, key=hash_token(token))
    return token


def revoke_token(user: User) -> None:
    Token.objects.filter(user=user).delete()


def revoke_on_account_change(
    instance: User, update_fields: frozenset[str] | None, **signal: Any
) -> None:
    """Before a user is saved, revoke their token if they lose access or their password changes.

    Choosing a first password is no change, and neither is Django's rehashing at a login.
    """
    if update_fields and update_fields.isdisjoint(("password", "is_active", "is_staff")):
        return
    if not (stored := User.objects.filter(pk=instance.pk).first()):
        return
    is_shut_out = stored.is_active > instance.is_active or stored.is_staff > instance.is_staff
    is_changed = stored.has_usable_password() and stored.password != instance.password
    is_rehashed = update_fields == frozenset({"password"}) and _is_outdated(stored.password)
    if is_shut_out or (is_changed and not is_rehashed):
        revoke_token(instance)


def _is_outdated(password_hash: str) -> bool:
    hasher = get_hasher()
    return not password_hash.startswith(f"{hasher.algorithm}$") or hasher.must_update(password_hash)
