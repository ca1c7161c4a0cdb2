"""Hand out work, and close it."""

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.team import assign, close_assignment
from annotations.admin.access import signed_in
from annotations.finding import find_book
from annotations.models import Assignment, Book, Section
from narrdb.tables.api import table_view
from narrdb.tables.catalogue import TABLES
from narrdb.tables.schemas import WRITE_ERRORS, ErrorSerializer
from narrdb.web.bodies import Offset, Text, validated


class NewAssignment(serializers.Serializer):
    book = Text(help_text="The book's slug.")
    annotators = serializers.ListField(child=Text(), help_text="Their user names.")
    first = Offset(required=False, help_text="The first chapter's position, from 0.")
    last = Offset(required=False, help_text="The last chapter's. Without either, the whole book.")
    is_blind = serializers.BooleanField(default=False)


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    book = serializers.CharField(source="book.slug")
    title = serializers.CharField()
    start_char = serializers.IntegerField()
    end_char = serializers.IntegerField()
    annotators = serializers.ListField(source="annotators.all", child=serializers.CharField())
    is_blind = serializers.BooleanField()
    closed = serializers.DateTimeField(allow_null=True)


class AssignView(table_view(TABLES["assignments"])):  # type: ignore[misc]
    @extend_schema(
        operation_id="assign",
        summary="As a curator, give a book or some of its chapters to annotators.",
        tags=["team"],
        request=NewAssignment,
        responses={201: AssignmentSerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        user = signed_in(request)
        require(user, "curate")
        given = validated(NewAssignment(data=request.data), "An assignment")
        book = find_book(given["book"])
        first, last = (_chapter(book, given.get(end)) for end in ("first", "last"))
        people = list(map(_member, given["annotators"]))
        made = assign(book, people, user=user, first=first, last=last, is_blind=given["is_blind"])
        return Response(AssignmentSerializer(made).data, 201)


class CloseView(APIView):
    @extend_schema(
        operation_id="close_assignment",
        summary="As a curator, close an assignment for good. Safe to repeat.",
        tags=["team"],
        request=None,
        responses={200: AssignmentSerializer, **WRITE_ERRORS, 404: ErrorSerializer},
    )
    def post(self, request: Request, assignment_id: int) -> Response:
        user = signed_in(request)
        require(user, "curate")
        assignment = Assignment.objects.filter(pk=assignment_id).first()
        if assignment is None:
            raise NotFound("There is no such assignment.")
        close_assignment(assignment, user=user)
        return Response(AssignmentSerializer(assignment).data)


def _chapter(book: Book, position: int | None) -> Section | None:
    if position is None:
        return None
    if chapter := book.sections.filter(position=position).first():
        return chapter
    raise UserError(f"{book} has no chapter at position {position}.")


def _member(name: str) -> User:
    if member := User.objects.filter(username=name).first():
        return member
    raise UserError(f"No user is called {name!r}.")
