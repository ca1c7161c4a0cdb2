"""The API of labels and edits: list them, add a label, and undo an edit."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.actions.undo import undo, undo_outcome
from annotations.admin.base import signed_in
from annotations.labelling.kind import all_api_forms
from annotations.labelling.recording import AlreadySavedError
from annotations.lookups import find_book
from annotations.models import Edit, Label
from annotations.models.fields import NAME_LENGTH
from annotations.permissions import require
from narrdb.tables.api import table_view
from narrdb.web.api import (
    CHANGE_ERRORS,
    ERRORS,
    MAX_PAGE,
    WRITE_ERRORS,
    BookParameters,
    operation,
    validated,
)

_FORMS = all_api_forms()


class EditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    book = serializers.CharField(source="book.slug")
    user = serializers.CharField(source="user.username")
    created = serializers.DateTimeField()
    summary = serializers.CharField()
    undoes = serializers.IntegerField(
        source="undoes_id", allow_null=True, help_text="The edit that this one takes back."
    )
    undone_by = serializers.IntegerField(
        source="undone_by.pk", allow_null=True, help_text="The edit that took this one back."
    )


class UndoSerializer(EditSerializer):
    in_force = serializers.SerializerMethodField(
        help_text="Sentences that say what stands now, which may be a later change."
    )

    def get_in_force(self, edit: Edit) -> list[str]:
        outcome = undo_outcome(edit, self.context["user"])
        return outcome.sentences if outcome else []


class EditsPageSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True, help_text="Null on the last page.")
    results = EditSerializer(many=True)


class EditParameters(BookParameters):
    user = serializers.CharField(
        required=False, max_length=NAME_LENGTH, help_text="Only this user's edits."
    )
    limit = serializers.IntegerField(
        default=100, min_value=1, max_value=MAX_PAGE, help_text="Edits on a page."
    )
    before = serializers.IntegerField(
        required=False, min_value=1, help_text="Only edits with a lower id, as in `next`."
    )


class EditsView(APIView):
    @operation(
        "labelling", "list_edits", {200: EditsPageSerializer, **ERRORS}, parameters=[EditParameters]
    )
    def get(self, request: Request) -> Response:
        """The edits that you may see, newest first."""
        given = EditParameters.of(request)
        edits = Edit.objects.visible_to(signed_in(request))
        if "book" in given:
            edits = edits.filter(book=find_book(given["book"]))
        if "user" in given:
            edits = edits.filter(user__username=given["user"])
        if "before" in given:
            edits = edits.filter(pk__lt=given["before"])
        # One more than asked for shows whether there is another page.
        rows = list(edits.select_related("book", "user", "undone_by")[: given["limit"] + 1])
        following = None
        if len(rows) > given["limit"]:
            rows.pop()
            following = replace_query_param(request.build_absolute_uri(), "before", rows[-1].pk)
        return Response(EditsPageSerializer({"next": following, "results": rows}).data)


class UndoView(APIView):
    @operation("labelling", "undo", {200: UndoSerializer, **CHANGE_ERRORS}, request=None)
    def post(self, request: Request, edit_id: int) -> Response:
        """Take back an edit: your own, or as a curator anybody's. Safe to repeat."""
        user = signed_in(request)
        require(user, "add_label")
        edit = Edit.objects.visible_to(user).filter(pk=edit_id).first()
        if edit is None:
            raise NotFound("There is no such edit.")
        return Response(UndoSerializer(undo(edit, user=user), context={"user": user}).data)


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


class LabelsView(table_view("labels")):  # type: ignore[misc]
    @operation(
        "labelling",
        "add_label",
        {201: SavedLabelSerializer, 200: SavedLabelSerializer, **WRITE_ERRORS},
        request=PolymorphicProxySerializer(
            "NewLabel", serializers={**_FORMS}, resource_type_field_name="kind"
        ),
    )
    def post(self, request: Request) -> Response:
        """Add one label, as an annotator or a curator. 200 answers a repeated token."""
        user = signed_in(request)
        require(user, "add_label")
        try:
            label, status = _record(dict(request.data), user), 201
        except AlreadySavedError as retry:
            label, status = retry.edit.labels.latest("pk"), 200
        return Response(SavedLabelSerializer(label).data, status)


def _record(body: Mapping[str, Any], user: User) -> Label:
    kind = body.get("kind")
    if not isinstance(kind, str) or kind not in _FORMS:
        raise UserError(f"kind: Choose one of {', '.join(_FORMS)}.")
    new = _FORMS[kind](data=body, context={"user": user})
    return new.record(**validated(new, "This kind of label"))
