"""The API that defines an axis, validates it, and chooses its version."""

from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.labelling.api_forms import Offset, Text
from annotations.models import Axis, AxisBuild
from annotations.permissions import require
from annotations.sheets.reader import read_enough
from narrdb.axes.forms import AxisForm, define_axis
from narrdb.axes.validation import add_pairs, axis_metrics
from narrdb.axes.versions import find_axis, retire, use_version
from narrdb.tables.api import table_view
from narrdb.web.api import (
    CHANGE_ERRORS,
    FINDING_ERRORS,
    WRITE_ERRORS,
    InLanguage,
    operation,
    validated,
)


class NewAxis(serializers.Serializer):
    name = Text(help_text="An existing name adds a version.")
    language = Text(required=False, help_text="Of the books that it scores, such as fr.")
    positive = serializers.ListField(child=Text(), help_text="Seed words for a high score.")
    negative = serializers.ListField(child=Text())
    positive_label = Text(required=False)
    negative_label = Text(required=False)
    construction = serializers.ChoiceField(Axis.Construction.values, required=False)
    collection = Text(required=False, help_text="To sample contexts from. By default, all books.")
    contexts = Offset(required=False, help_text="The most for each word.")
    seed = Offset(required=False)


class BuildSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="Follow it in `axis_builds`.")
    name = serializers.CharField()
    language = serializers.CharField()
    status = serializers.CharField()


class FiguresSerializer(serializers.Serializer):
    name = serializers.CharField()
    language = serializers.CharField()
    version = serializers.IntegerField()
    construction = serializers.CharField()
    agreement = serializers.FloatField(
        allow_null=True, help_text="The cosine between the two constructions."
    )
    agreement_chance = serializers.FloatField(allow_null=True, help_text="The placebos' mean.")
    stability = serializers.FloatField(
        allow_null=True, help_text="The lowest cosine with one seed word left out."
    )
    stability_chance = serializers.FloatField(allow_null=True, help_text="The placebos' mean.")
    words = serializers.ListField(child=serializers.DictField())
    placebo_mean = serializers.FloatField(allow_null=True)
    placebo_max = serializers.FloatField(allow_null=True)
    pairs = serializers.ListField(child=serializers.DictField())
    notes = serializers.ListField(child=serializers.CharField())


class Version(InLanguage):
    version = Offset(required=False, help_text="By default, the one in use.")


class ChosenVersion(serializers.Serializer):
    version = Offset()


class PairsUpload(serializers.Serializer):
    file = serializers.FileField(help_text="A sheet with the columns positive and negative.")


class AxesView(table_view("axes")):  # type: ignore[misc]
    @operation(
        "axes",
        "add_axis",
        {201: FiguresSerializer, 202: BuildSerializer, **WRITE_ERRORS},
        request=NewAxis,
    )
    def post(self, request: Request) -> Response:
        """As a curator, add an axis or a version of one. Contexts are sampled later."""
        require(user := signed_in(request), "add_axis")
        given = validated(NewAxis(data=request.data), "An axis")
        made = define_axis(AxisForm.of(given).checked(), user=user)
        if isinstance(made, AxisBuild):
            return Response(BuildSerializer(made).data, 202)
        return Response(axis_metrics(made), 201)


class AxisView(APIView):
    @operation(
        "axes", "check_axis", {200: FiguresSerializer, **FINDING_ERRORS}, parameters=[Version]
    )
    def get(self, request: Request, axis: str) -> Response:
        """An axis's agreement, stability, placebos and accuracy on pairs."""
        return Response(axis_metrics(_axis(axis, **Version.of(request))))

    @operation(
        "axes",
        "use_axis",
        {200: FiguresSerializer, **CHANGE_ERRORS},
        parameters=[InLanguage],
        request=ChosenVersion,
    )
    def put(self, request: Request, axis: str) -> Response:
        """As a curator, score the books on this version."""
        version = validated(ChosenVersion(data=request.data), "A choice")["version"]
        chosen = _axis(axis, version, **InLanguage.of(request))
        use_version(chosen, user=signed_in(request))
        return Response(axis_metrics(chosen))

    @operation("axes", "retire_axis", {204: None, **CHANGE_ERRORS}, parameters=[InLanguage])
    def delete(self, request: Request, axis: str) -> Response:
        """As a curator, stop scoring books on it. Its versions stay."""
        retire(_axis(axis, **InLanguage.of(request)), user=signed_in(request))
        return Response(status=204)


class PairsView(APIView):
    parser_classes = (MultiPartParser,)

    @operation(
        "axes",
        "add_pairs",
        {200: FiguresSerializer, **CHANGE_ERRORS},
        parameters=[InLanguage],
        request=PairsUpload,
    )
    def post(self, request: Request, axis: str) -> Response:
        """As a curator, add sentence pairs to test an axis on."""
        require(user := signed_in(request), "add_axis")
        file = validated(PairsUpload(data=request.data), "An upload")["file"]
        chosen = _axis(axis, **InLanguage.of(request))
        add_pairs(chosen, read_enough(file), file.name, user=user)
        return Response(axis_metrics(chosen))


def _axis(name: str, version: int | None = None, language: str = "") -> Axis:
    try:
        return find_axis(name, version, language=language)
    except UserError as error:
        raise NotFound(str(error)) from None
