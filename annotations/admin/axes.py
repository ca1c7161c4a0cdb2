"""The semantic axes and their seed words."""

from django.contrib import admin

from annotations.admin.access import ReadOnlyAdmin
from annotations.models import Axis


@admin.register(Axis)
class AxisAdmin(ReadOnlyAdmin):
    list_display = ("name", "positive_label", "negative_label", "version", "is_current", "encoder")
    exclude = ("vector",)
