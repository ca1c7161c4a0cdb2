"""Django's own backend, with less work in each request that a keystroke waits for."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import Permission, User
from django.db.models import Q, QuerySet

from annotations.compiled import compiled, compiled_values


def has_access(user: User) -> bool:
    """Whether the user may come in at all, by a password, a session or an API token."""
    return user.is_active and user.is_staff


class Backend(ModelBackend):
    def user_can_authenticate(self, user: Any) -> bool:
        return has_access(user)

    def get_user(self, user_id: Any) -> User | None:
        return next(filter(self.user_can_authenticate, _user(user_id)), None)

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if user_obj.is_active and not user_obj.is_superuser and "_perm_cache" not in vars(user_obj):
            user_obj._perm_cache = {".".join(row) for row in _granted(user_obj.pk)}
        return super().get_all_permissions(user_obj, obj)


@compiled
def _user(pk: Any) -> QuerySet[User]:
    return User.objects.filter(pk=pk)


@compiled_values
def _granted(user: Any) -> QuerySet[Permission, Any]:
    own = User.user_permissions.through.objects.filter(user=user).values("permission")
    groups = User.groups.through.objects.filter(user=user).values("group__permissions")
    granted = Permission.objects.filter(Q(pk__in=own) | Q(pk__in=groups))
    return granted.order_by().values_list("content_type__app_label", "codename")
