"""The three roles, each a Django group. Whoever can log in can read."""

from typing import Any

from django.contrib.auth.models import Group, Permission, User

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
    """Runs after every migration. Permissions that an administrator has added are kept."""
    for role, codenames in PERMISSIONS.items():
        Group.objects.get_or_create(name=role)[0].permissions.add(*_permissions(codenames))


def role_of(user: User) -> str:
    if user.has_perm("annotations.curate"):
        return CURATOR
    return ANNOTATOR if user.has_perm("annotations.add_label") else READER


def give_role(user: User, role: str) -> None:
    """In place of any other. A user object that has been asked for a permission must be reread."""
    user.groups.remove(*Group.objects.filter(name__in=PERMISSIONS))
    # Granted directly, a permission would outlast the change to a lesser role.
    user.user_permissions.remove(*_permissions(PERMISSIONS[CURATOR]))
    user.groups.add(Group.objects.get(name=role))


def _permissions(codenames: tuple[str, ...]) -> list[Permission]:
    ours = Permission.objects.filter(content_type__app_label="annotations")
    return list(ours.filter(codename__in=codenames))
