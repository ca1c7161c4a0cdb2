"""Discuss a turn's speaker or a character's gender, and decide it."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.speakers import speech_at
from annotations.actions.team import LONGEST_COMMENT, adjudicate, discuss
from annotations.admin.access import signed_in
from annotations.finding import find_book
from annotations.labelling.known import known_character
from annotations.models import Entity, Turn
from narrdb.history.labels_api import SavedLabelSerializer
from narrdb.tables.api import table_view
from narrdb.tables.catalogue import TABLES
from narrdb.tables.schemas import WRITE_ERRORS
from narrdb.web.bodies import IdOrName, Offset, Text, validated


class About(serializers.Serializer):
    book = Text(help_text="The book's slug.")
    start_char = Offset(required=False, help_text="For the speaker of the turn at this span.")
    end_char = Offset(required=False)
    character = IdOrName(required=False, help_text="Instead, for this character's gender.")


class NewComment(About):
    text = Text(max_length=LONGEST_COMMENT)


class NewDecision(About):
    value = IdOrName(help_text="As in a label of the kind `speaker`, or `gender`.")


class CommentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    user = serializers.CharField(source="user.username")
    created = serializers.DateTimeField()
    start_char = serializers.IntegerField()
    end_char = serializers.IntegerField()
    text = serializers.CharField()


class CommentView(table_view(TABLES["comments"])):  # type: ignore[misc]
    @extend_schema(
        operation_id="comment",
        summary="Comment on a turn's speaker or a character's gender.",
        tags=["team"],
        request=NewComment,
        responses={201: CommentSerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        user = signed_in(request)
        require(user, "add_label")
        given = validated(NewComment(data=request.data), "A comment")
        comment = discuss(_about(given, user), given["text"], user=user)
        return Response(CommentSerializer(comment).data, 201)


class DecisionView(APIView):
    @extend_schema(
        operation_id="adjudicate",
        summary="As a curator, decide a speaker or a gender. Between blind labels, it is blind.",
        tags=["team"],
        request=NewDecision,
        responses={201: SavedLabelSerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        user = signed_in(request)
        require(user, "curate")
        given = validated(NewDecision(data=request.data), "A decision")
        about, value = _about(given, user), given["value"]
        if isinstance(about, Turn) and isinstance(value, int):
            value = known_character(about.book, value, user)
        return Response(SavedLabelSerializer(adjudicate(about, value, user=user)).data, 201)


def _about(given: dict[str, Any], user: User) -> Turn | Entity:
    book = find_book(given["book"])
    ends = [given[name] for name in ("start_char", "end_char") if name in given]
    if len(ends) != (0 if "character" in given else 2):
        raise UserError("Give either start_char and end_char, or a character.")
    if not ends:
        return known_character(book, given["character"], user)
    if turn := speech_at(book, Span(*ends))[0]:
        return turn
    raise UserError(f"There is no quotation from {ends[0]} to {ends[1]}.")
