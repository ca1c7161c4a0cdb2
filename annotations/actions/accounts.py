"""Add people to the team, change their roles, and keep each one's token for the API.

A token cannot be read from the database or a backup. It is derived from the secret key, so it can
be shown again. Only its hash is stored, by which it is still known if it was made with another
secret key, as after a restore on a new machine.
"""

import re
from datetime import UTC
from hashlib import sha256
from typing import Any

from django.contrib.auth.hashers import get_hasher
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.authtoken.models import Token

from analysis.errors import UserError
from annotations.permissions import PERMISSIONS, give_role

_KEY_LENGTH = 40  # of a token and of the column, which leaves 132 bits of the hash
_DERIVED = re.compile(r"(?P<user_id>[0-9a-f]{8})[0-9a-f]{32}")


def manages_members(user: User) -> bool:
    """Return whether the user may add and change users, both of which the admin asks for."""
    return user.has_perms(("auth.add_user", "auth.change_user"))


@transaction.atomic
def add_member(name: str, role: str, *, user: User, password: str = "") -> User:
    """Add a user with a role. One without a password gets in by a login link, and chooses one."""
    _require_manager(user)
    _check_role(role)
    member = User(username=User.normalize_username(name.strip()), is_staff=True)
    member.set_password(password or None)
    try:
        member.clean_fields()
        if password:
            validate_password(password, member)
    except ValidationError as error:
        raise UserError(error.messages[0]) from None
    if User.objects.filter(username__iexact=member.username).exists():
        raise UserError(f"There is a member called {member} already; choose another name.")
    member.save()
    give_role(member, role)
    return member


@transaction.atomic
def change_role(member: User, role: str, *, user: User) -> None:
    """Give a member another role. Their labels keep the weight that they had when made."""
    _require_manager(user)
    _check_role(role)
    if member.is_superuser:
        raise UserError(f"{member} is a superuser, who has every right; change that under Users.")
    give_role(member, role)


def admit(member: User, *, user: User) -> None:
    """Let in a member who is about to get a login link, even one whom an import created."""
    _require_manager(user)
    if member.is_superuser and not user.is_superuser:
        raise PermissionDenied("Only a superuser may make a login link for a superuser.")
    member.is_staff = True
    member.save(update_fields=("is_staff",))


def hash_token(token: str) -> str:
    """Return "sha256 " and the start of the token's hash. No token can be guessed, so no salt.

    The space tells a hash from a token, and keeps it from being accepted in a header even by a
    release that stored the tokens themselves.
    """
    return f"sha256 {sha256(token.encode()).hexdigest()}"[:_KEY_LENGTH]


def derive_token(row: Token) -> str:
    """Return the user's id, and an HMAC of that and of the microsecond when the row was made."""
    message = f"{row.user_id} {row.created.astimezone(UTC).isoformat()}"
    digest = salted_hmac("narrdb API token", message, algorithm="sha256").hexdigest()
    return f"{row.user_id:08x}{digest}"[:_KEY_LENGTH]


@transaction.atomic
def issue_token(user: User, *, replace: bool = False) -> str:
    """Return the user's token, after making one if they have none or it is to be replaced."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if replace:
        revoke_token(user)
    row, is_new = Token.objects.get_or_create(user=user)
    token = derive_token(row)
    if is_new:
        Token.objects.filter(user=user).update(key=hash_token(token))
    return token


def find_token(token: str) -> Token | None:
    """Return the row that holds this token's hash, or from which it is derived."""
    rows = Token.objects.select_related("user")
    if row := rows.filter(key=hash_token(token)).first():
        return row
    parts = _DERIVED.fullmatch(token)
    row = rows.filter(user=int(parts["user_id"], 16)).first() if parts else None
    return row if row and constant_time_compare(token, derive_token(row)) else None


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


def _require_manager(user: User) -> None:
    if not manages_members(user):
        raise PermissionDenied(f"{user} may not add and change users.")


def _check_role(role: str) -> None:
    if role not in PERMISSIONS:
        raise UserError(f"A role is one of {', '.join(PERMISSIONS)}, not {role!r}.")


def _is_outdated(password_hash: str) -> bool:
    hasher = get_hasher()
    return not password_hash.startswith(f"{hasher.algorithm}$") or hasher.must_update(password_hash)
