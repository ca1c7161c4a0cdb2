"""Start a study, follow it, and fetch its tables and figures."""

import json

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.models import Study
from narrdb.charts.files import MEDIA_TYPES, PrintFormat, as_image
from narrdb.charts.pages import PrintParameters
from narrdb.studies import files, running
from narrdb.studies.catalogue import NAMES, describe_kind
from narrdb.tables.api import table_view
from narrdb.tables.formats import FORMATS
from narrdb.tables.registry import TABLES
from narrdb.web.api import (
    ERRORS,
    FINDING_ERRORS,
    WRITE_ERRORS,
    DownloadView,
    Parameters,
    download,
    file_responses,
    validated,
)

_FIGURES = MEDIA_TYPES | {"json": "application/json"}
_TAGS = ["studies"]


class NewStudy(serializers.Serializer):
    kind = serializers.ChoiceField(NAMES)
    parameters = serializers.DictField(
        default=dict, help_text="As `study_kinds` lists them, `collections` and `books` too."
    )


class StudySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    status = serializers.CharField(help_text="queued, running, done or failed.")
    progress = serializers.FloatField(help_text="From 0 to 1.")
    error = serializers.CharField(allow_blank=True)
    changed = serializers.ListField(
        child=serializers.CharField(), help_text="What has changed since. If any, it is stale."
    )
    collections = serializers.ListField(child=serializers.CharField())
    books = serializers.ListField(child=serializers.CharField())
    parameters = serializers.DictField()
    summary = serializers.CharField(allow_blank=True, help_text="What it found.")
    correction = serializers.CharField(
        allow_blank=True, help_text="What was wrong with its method, if that has been corrected."
    )
    method = serializers.CharField(help_text="A paragraph to paste into a paper.")
    references = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
    tables = serializers.ListField(child=serializers.DictField())
    charts = serializers.ListField(child=serializers.DictField())
    provenance = serializers.DictField()
    previous = serializers.IntegerField(allow_null=True, help_text="The study that it reruns.")
    finished = serializers.DateTimeField(allow_null=True)


class KindsSerializer(serializers.Serializer):
    results = serializers.ListField(child=serializers.DictField())


class KindsView(APIView):
    @extend_schema(
        operation_id="study_kinds",
        summary="Each kind of study, with its parameters and their defaults.",
        tags=_TAGS,
        responses={200: KindsSerializer, **ERRORS},
    )
    def get(self, request: Request) -> Response:
        return Response({"results": list(map(describe_kind, NAMES))})


class StudiesView(table_view(TABLES["studies"])):  # type: ignore[misc]
    @extend_schema(
        operation_id="start_study",
        summary="Queue a study.",
        tags=_TAGS,
        request=NewStudy,
        responses={202: StudySerializer, **WRITE_ERRORS},
    )
    def post(self, request: Request) -> Response:
        given = validated(NewStudy(data=request.data), "A study")
        study = running.start(given["kind"], given["parameters"], user=signed_in(request))
        return Response(files.study_json(study), 202)


class StudyView(APIView):
    @extend_schema(
        operation_id="get_study",
        summary="A study's progress, its method, and the names of its tables and charts.",
        tags=_TAGS,
        responses={200: StudySerializer, **FINDING_ERRORS},
    )
    def get(self, request: Request, study_id: int) -> Response:
        return Response(files.study_json(_study(study_id)))

    @extend_schema(
        operation_id="delete_study",
        summary="Delete a study: your own, or as a curator anybody's.",
        tags=_TAGS,
        responses={204: None, **WRITE_ERRORS, **FINDING_ERRORS},
    )
    def delete(self, request: Request, study_id: int) -> Response:
        running.delete(_study(study_id), user=signed_in(request))
        return Response(status=204)


class RerunStudyView(APIView):
    @extend_schema(
        operation_id="rerun_study",
        summary="Queue the same question as a new study. The old one stays.",
        tags=_TAGS,
        request=None,
        responses={202: StudySerializer, **WRITE_ERRORS, **FINDING_ERRORS},
    )
    def post(self, request: Request, study_id: int) -> Response:
        study = running.rerun(_study(study_id), user=signed_in(request))
        return Response(files.study_json(study), 202)


class StudyTableView(DownloadView):
    @extend_schema(
        operation_id="study_table",
        summary="One of a study's tables.",
        tags=_TAGS,
        parameters=[OpenApiParameter("extension", location="path", enum=list(FORMATS))],
        responses=file_responses(each.media_type for each in FORMATS.values()),
    )
    def get(
        self, request: Request, study_id: int, name: str, extension: str
    ) -> StreamingHttpResponse:
        Parameters.of(request)
        table = _finished(study_id).tables.filter(name=name).first()
        if table is None or extension not in FORMATS:
            raise NotFound(f"Choose one of the study's tables, as {' or '.join(FORMATS)}.")
        blocks = files.table_file(table, extension)
        content_type = FORMATS[extension].content_type
        return download(blocks, f"study-{study_id}-{name}.{extension}", content_type)


class StudyChartView(DownloadView):
    @extend_schema(
        operation_id="study_chart",
        summary="One of a study's charts, as a figure, its caption, or Vega-Lite.",
        tags=_TAGS,
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(_FIGURES)),
            PrintParameters,
        ],
        responses=file_responses(_FIGURES.values()),
    )
    def get(
        self, request: Request, study_id: int, name: str, extension: str
    ) -> StreamingHttpResponse:
        chart = _finished(study_id).charts.filter(name=name).first()
        if chart is None or extension not in _FIGURES:
            raise NotFound(f"Choose one of the study's charts, as {' or '.join(_FIGURES)}.")
        whole, chosen = files.with_data(chart), PrintFormat.of(PrintParameters.of(request))
        data = (
            as_image(whole, extension, chosen)
            if extension in MEDIA_TYPES
            else json.dumps(whole).encode()
        )
        return download([data], f"study-{study_id}-{name}.{extension}", _FIGURES[extension])


class StudyZipView(DownloadView):
    @extend_schema(
        operation_id="study_zip",
        summary="All that `narrdb study` would write, in one file.",
        tags=_TAGS,
        parameters=[PrintParameters],
        responses=file_responses(["application/zip"]),
    )
    def get(self, request: Request, study_id: int) -> StreamingHttpResponse:
        # Made whole first, so that a figure that cannot be drawn is refused with its reason.
        blocks = list(
            files.as_zip(_finished(study_id), PrintFormat.of(PrintParameters.of(request)))
        )
        return download(blocks, f"study-{study_id}.zip", "application/zip")


def _study(study_id: int) -> Study:
    if study := Study.objects.filter(pk=study_id).first():
        return study
    raise NotFound("There is no such study.")


def _finished(study_id: int) -> Study:
    if (study := _study(study_id)).status != Study.Status.DONE:
        raise UserError(f"{study} has no results: its status is {study.status}.")
    return study
