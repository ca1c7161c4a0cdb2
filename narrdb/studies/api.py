"""Start a study, follow it, and fetch its tables and figures."""

import json

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter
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
from narrdb.web.api import (
    CHANGE_ERRORS,
    ERRORS,
    FINDING_ERRORS,
    WRITE_ERRORS,
    DownloadView,
    Parameters,
    download,
    file_responses,
    operation,
    validated,
)

_FIGURES = MEDIA_TYPES | {"json": "application/json"}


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
    @operation("studies", "study_kinds", {200: KindsSerializer, **ERRORS})
    def get(self, request: Request) -> Response:
        """Each kind of study, with its parameters and their defaults."""
        return Response({"results": list(map(describe_kind, NAMES))})


class StudiesView(table_view("studies")):  # type: ignore[misc]
    @operation("studies", "start_study", {202: StudySerializer, **WRITE_ERRORS}, request=NewStudy)
    def post(self, request: Request) -> Response:
        """Queue a study."""
        given = validated(NewStudy(data=request.data), "A study")
        study = running.start(given["kind"], given["parameters"], user=signed_in(request))
        return Response(files.study_json(study), 202)


class StudyView(APIView):
    @operation("studies", "get_study", {200: StudySerializer, **FINDING_ERRORS})
    def get(self, request: Request, study_id: int) -> Response:
        """A study's progress, its method, and the names of its tables and charts."""
        return Response(files.study_json(_study(study_id)))

    @operation("studies", "delete_study", {204: None, **CHANGE_ERRORS})
    def delete(self, request: Request, study_id: int) -> Response:
        """Delete a study: your own, or as a curator anybody's."""
        running.delete(_study(study_id), user=signed_in(request))
        return Response(status=204)


class RerunStudyView(APIView):
    @operation("studies", "rerun_study", {202: StudySerializer, **CHANGE_ERRORS}, request=None)
    def post(self, request: Request, study_id: int) -> Response:
        """Queue the same question as a new study. The old one stays."""
        study = running.rerun(_study(study_id), user=signed_in(request))
        return Response(files.study_json(study), 202)


class StudyTableView(DownloadView):
    @operation(
        "studies",
        "study_table",
        file_responses(each.media_type for each in FORMATS.values()),
        parameters=[OpenApiParameter("extension", location="path", enum=list(FORMATS))],
    )
    def get(
        self, request: Request, study_id: int, name: str, extension: str
    ) -> StreamingHttpResponse:
        """One of a study's tables."""
        Parameters.of(request)
        table = _finished(study_id).tables.filter(name=name).first()
        if table is None or extension not in FORMATS:
            raise NotFound(f"Choose one of the study's tables, as {' or '.join(FORMATS)}.")
        blocks = files.table_file(table, extension)
        content_type = FORMATS[extension].content_type
        return download(blocks, f"study-{study_id}-{name}.{extension}", content_type)


class StudyChartView(DownloadView):
    @operation(
        "studies",
        "study_chart",
        file_responses(_FIGURES.values()),
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(_FIGURES)),
            PrintParameters,
        ],
    )
    def get(
        self, request: Request, study_id: int, name: str, extension: str
    ) -> StreamingHttpResponse:
        """One of a study's charts, as a figure, its caption, or Vega-Lite."""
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
    @operation(
        "studies", "study_zip", file_responses(["application/zip"]), parameters=[PrintParameters]
    )
    def get(self, request: Request, study_id: int) -> StreamingHttpResponse:
        """All that `narrdb study` would write, in one file."""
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
