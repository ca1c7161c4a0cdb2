"""Add people to the team and change their roles."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from analysis.errors import UserError
from annotations.roles import PERMISSIONS, give_role


def manages_members(user: User) -> bool:
    """The admin asks for both, since adding a user can grant any permission."""
    return user.has_perms(("auth.add_user", "auth.change_user"))


@transaction.atomic
def add_member(name: str, role: str, *, user: User, password: str = "") -> User:
    """Without a password they get in by a login link, and are then asked to choose one."""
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
    """Their labels keep the weight that they had when made."""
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


def _require_manager(user: User) -> None:
    if not manages_members(user):
        raise PermissionDenied(f"{user} may not add and change users.")


def _check_role(role: str) -> None:
    if role not in PERMISSIONS:
        raise UserError(f"A role is one of {', '.join(PERMISSIONS)}, not {role!r}.")
