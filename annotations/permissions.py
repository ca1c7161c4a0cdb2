"""Roles and permissions. Each role is a Django group, and whoever can log in can read."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q, QuerySet

from analysis.errors import UserError
from annotations.compiled import compiled, compiled_values

READER, ANNOTATOR, CURATOR = "reader", "annotator", "curator"
_MANAGED = ("book", "collection")
PERMISSIONS = {
    READER: (),
    ANNOTATOR: ("add_label",),
    CURATOR: (
        *("add_label", "curate", "add_axis"),
        *(f"{verb}_{model}" for verb in ("add", "change", "delete") for model in _MANAGED),
    ),
}
CHOICES = (
    (READER, "Reader: reads, searches and exports"),
    (ANNOTATOR, "Annotator: also labels and comments"),
    (CURATOR, "Curator: also adds books and axes, assigns and adjudicates"),
)


def install_roles(**signal: Any) -> None:
    """Create the roles' groups, after every migration. Permissions added to them are kept."""
    for role, codenames in PERMISSIONS.items():
        Group.objects.get_or_create(name=role)[0].permissions.add(*_permissions(codenames))


def role_of(user: User) -> str:
    """Return the highest role whose permissions the user has."""
    if user.has_perm("annotations.curate"):
        return CURATOR
    return ANNOTATOR if user.has_perm("annotations.add_label") else READER


def give_role(user: User, role: str) -> None:
    """Replace the user's role. A user object that has cached its permissions must be reread."""
    user.groups.remove(*Group.objects.filter(name__in=PERMISSIONS))
    # Granted directly, a permission would outlast the change to a lesser role.
    user.user_permissions.remove(*_permissions(PERMISSIONS[CURATOR]))
    user.groups.add(Group.objects.get(name=role))


def find_or_add_annotator(user: User | str) -> User:
    """Return the user. A name that no user has creates an annotator without a password."""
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


def has_access(user: User) -> bool:
    """Return whether the user may come in at all, by a password, a session or an API token."""
    return user.is_active and user.is_staff


class Backend(ModelBackend):
    """Lets in staff only, and reads a user and their permissions with two compiled queries.

    With Django's own queries, a save in the review queue takes a fifth more CPU time.
    """

    def user_can_authenticate(self, user: Any) -> bool:
        return has_access(user)

    def get_user(self, user_id: Any) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if obj is not None or not user_obj.is_active or user_obj.is_superuser:
            return super().get_all_permissions(user_obj, obj)
        if not hasattr(user_obj, "granted_permissions"):
            user_obj.granted_permissions = {".".join(row) for row in _granted(user_obj.pk)}
        return set(user_obj.granted_permissions)


def require(user: User | None, permission: str) -> None:
    """Refuse a user who lacks the permission. None is whoever runs the command line."""
    if user is not None and not user.has_perm(f"annotations.{permission}"):
        raise PermissionDenied(f"{user} lacks the permission {permission}; give them another role.")


def _permissions(codenames: tuple[str, ...]) -> list[Permission]:
    ours = Permission.objects.filter(content_type__app_label="annotations")
    return list(ours.filter(codename__in=codenames))


@compiled
def _user(pk: Any) -> QuerySet[User]:
    return User.objects.filter(pk=pk)


@compiled_values
def _granted(user: Any) -> QuerySet[Permission, Any]:
    own = User.user_permissions.through.objects.filter(user=user).values("permission")
    groups = User.groups.through.objects.filter(user=user).values("group__permissions")
    granted = Permission.objects.filter(Q(pk__in=own) | Q(pk__in=groups))
    return granted.order_by().values_list("content_type__app_label", "codename")
