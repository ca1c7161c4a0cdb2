"""The table of public labels, and the adding of one."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.recording import AlreadySavedError
from annotations.admin.access import signed_in
from annotations.models import Label
from narrdb.history.edits_api import EditSerializer
from narrdb.history.label_kinds import KINDS
from narrdb.tables.api import table_view
from narrdb.tables.registry import TABLES
from narrdb.web.api import WRITE_ERRORS, validated


class SavedLabelSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text="As stored: a split is an `alias`.")
    start_char = serializers.IntegerField(allow_null=True)
    end_char = serializers.IntegerField(allow_null=True)
    character_id = serializers.IntegerField(
        source="entity_id", allow_null=True, help_text="Whom it is about."
    )
    value = serializers.CharField(allow_blank=True)
    value_id = serializers.IntegerField(
        source="value_entity_id", allow_null=True, help_text="The character that `value` names."
    )
    edit = EditSerializer()


class LabelsView(table_view(TABLES["labels"])):  # type: ignore[misc]
    @extend_schema(
        operation_id="add_label",
        summary="Add one label, as an annotator or a curator. 200 answers a repeated token.",
        tags=["labelling"],
        request=PolymorphicProxySerializer(
            "NewLabel", serializers={**KINDS}, resource_type_field_name="kind"
        ),
        responses={201: SavedLabelSerializer, 200: SavedLabelSerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        user = signed_in(request)
        require(user, "add_label")
        try:
            label, status = _record(dict(request.data), user), 201
        except AlreadySavedError as retry:
            label, status = retry.edit.labels.latest("pk"), 200
        return Response(SavedLabelSerializer(label).data, status)


def _record(body: Mapping[str, Any], user: User) -> Label:
    kind = body.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise UserError(f"kind: Choose one of {', '.join(KINDS)}.")
    new = KINDS[kind](data=body, context={"user": user})
    return new.record(**validated(new, "This kind of label"))
