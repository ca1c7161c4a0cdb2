"""Users, groups and API tokens in the shell's style."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from rest_framework.authtoken import admin as token_admin
from rest_framework.authtoken.models import TokenProxy
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget

from annotations import permissions
from annotations.admin.base import MergingAdmin
from annotations.models import Assignment, Comment, Edit

admin.site.unregister([User, Group, TokenProxy])


def _role_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=permissions.CHOICES, initial=permissions.ANNOTATOR, widget=UnfoldAdminSelectWidget
    )


class NewMemberForm(UserCreationForm):
    role = _role_field()


class MemberForm(UserChangeForm):
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = permissions.role_of(self.instance)
        if staff := self.fields.get("is_staff"):
            staff.help_text = "Opens the pages and the API. Unticking it revokes their token."


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, MergingAdmin):
    form = MemberForm
    add_form = NewMemberForm
    change_password_form = AdminPasswordChangeForm
    list_display = ("username", "role", "email", "is_staff", "last_login")
    add_fieldsets = (
        (None, {"fields": ("username", "role", "usable_password", "password1", "password2")}),
    )
    fieldsets = (
        (None, {"fields": ("username", "role", "password")}),
        *(auth_admin.UserAdmin.fieldsets or ())[1:],
    )

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """Django's own would list every label that stands in the way."""
        work = (("user", Edit), ("user", Comment), ("curator", Assignment))
        if any(model.objects.filter(**{f"{by}__in": objs}).exists() for by, model in work):
            advice = "Their labels, comments or assignments. To shut them out, untick Active."
            return [], {}, set(), [advice]
        return super().get_deleted_objects(objs, request)

    def role(self, user: User) -> str:
        return permissions.role_of(user)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # Every page is inside the admin, which lets in staff only.
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change or "role" in form.changed_data:
            permissions.give_role(form.instance, form.cleaned_data["role"])


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, MergingAdmin):
    pass


@admin.register(TokenProxy)
class TokenAdmin(token_admin.TokenAdmin, ModelAdmin):
    when_empty = "People make their own on the page REST API."
    list_display = ("user", "created")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Given to another user, a token would let its holder act as them."""
        return False
