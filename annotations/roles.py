"""The three roles, each a Django group. Whoever can log in can read."""

from typing import Any

from django.contrib.auth.models import Group, Permission, User

READER, ANNOTATOR, CURATOR = "reader", "annotator", "curator"
_MANAGED = ("book", "collection")
PERMISSIONS = {
    READER: (),
    ANNOTATOR: ("add_label",),
    CURATOR: (
        *("add_label", "curate"),
        *(f"{verb}_{model}" for verb in ("add", "change", "delete") for model in _MANAGED),
    ),
}


def install_roles(**signal: Any) -> None:
    """Runs after every migration. Permissions that an administrator has added are kept."""
    for role, codenames in PERMISSIONS.items():
        granted = Permission.objects.filter(
            content_type__app_label="annotations", codename__in=codenames
        )
        Group.objects.get_or_create(name=role)[0].permissions.add(*granted)


def role_of(user: User) -> str:
    if user.has_perm("annotations.curate"):
        return CURATOR
    return ANNOTATOR if user.has_perm("annotations.add_label") else READER


def give_role(user: User, role: str) -> None:
    """In place of any other. A user object that has been asked for a permission must be reread."""
    user.groups.remove(*Group.objects.filter(name__in=PERMISSIONS))
    user.groups.add(Group.objects.get(name=role))
