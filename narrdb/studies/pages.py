"""The list of studies, the form for a new one, and the page of one with its results."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Func, IntegerField, JSONField, QuerySet, Value
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.models import Study, StudyChart
from narrdb.charts.pages import drawing_context
from narrdb.charts.style import for_page
from narrdb.features import STUDIES
from narrdb.studies import files, running
from narrdb.studies.catalogue import NAMES, find_kind
from narrdb.studies.running import changed_inputs
from narrdb.tables.formats import FORMATS
from narrdb.tables.results import as_grid
from narrdb.web.rendering import is_fragment, render_page, whole_number

_LISTED = 8  # above the kinds, which must stay in sight
_SHOWN = 100  # rows of a table


def studies(request: HttpRequest) -> HttpResponse:
    rows = _with_size(Study.objects.select_related("user")).defer("inputs", "provenance", "notes")
    page = Paginator(rows, _LISTED).get_page(request.GET.get("page"))
    return render_page(
        request,
        "pages/studies/list.html",
        "Studies",
        subjects={
            subject: [(name, find_kind(name)) for name in names]
            for subject, names in STUDIES.items()
        },
        page=page,
        studies=[(study, find_kind(study.kind)) for study in page],
    )


def new(request: HttpRequest, name: str) -> HttpResponse:
    """Show or submit a kind's form. The address may give values, or `like` a study to copy."""
    if name not in NAMES:
        raise Http404("There is no such kind of study.")
    kind = find_kind(name)
    like = Study.objects.filter(pk=whole_number(request.GET.get("like")), kind=name).first()
    form = kind.form(initial=running.as_given(like) if like else request.GET.dict())
    if request.method == "POST" and (form := kind.form(request.POST)).is_valid():
        try:
            study = running.start(name, form.cleaned_data, user=signed_in(request))
        except UserError as error:
            form.add_error(None, str(error))
        else:
            return redirect("studies:study", study.pk)
    return render_page(request, "pages/studies/new.html", kind.title, kind=kind, form=form)


def study(request: HttpRequest, study_id: int) -> HttpResponse:
    found = get_object_or_404(_with_size(Study.objects.all()), pk=study_id)
    if is_fragment(request):
        response = render(request, "parts/job.html", {"job": found})
        response["HX-Refresh"] = str(not found.is_unfinished).lower()
        return response
    kind = find_kind(found.kind)
    return render_page(
        request,
        "pages/studies/study.html",
        kind.title,
        study=found,
        kind=kind,
        method=files.method(found),
        correction=files.correction(found),
        parameters={name: _spelled(value) for name, value in found.parameters.items()},
        later=found.reruns.first(),
        may_delete=running.may_delete(found, signed_in(request)),
        charts=found.charts.defer("specification"),
        tables=_tables(found),
        formats=FORMATS,
        **drawing_context(),
    )


def staleness(request: HttpRequest, study_id: int) -> HttpResponse:
    """Say what has changed since the study ran. The page loads this later, as it is slow."""
    found = get_object_or_404(Study, pk=study_id)
    context = {"study": found, "changed": changed_inputs(found), "later": found.reruns.first()}
    return render(request, "pages/studies/again.html", context)


@gzip_page
def chart(request: HttpRequest, study_id: int, name: str) -> HttpResponse:
    found = get_object_or_404(StudyChart, study=study_id, name=name)
    return JsonResponse(for_page(files.with_data(found)))


@require_POST
def rerun(request: HttpRequest, study_id: int) -> HttpResponse:
    try:
        study_id = running.rerun(get_object_or_404(Study, pk=study_id), user=signed_in(request)).pk
    except UserError as error:
        messages.error(request, f"It cannot be run again as it is. {error}")
    return redirect("studies:study", study_id)


@require_POST
def delete(request: HttpRequest, study_id: int) -> HttpResponse:
    running.delete(get_object_or_404(Study, pk=study_id), user=signed_in(request))
    messages.success(request, f"Study {study_id} was deleted.")
    return redirect("studies:list")


def _with_size(studies: QuerySet[Study]) -> QuerySet[Study]:
    """With `books_read` in place of their slugs, of which there may be thousands."""
    size = Func("books", function="cardinality", output_field=IntegerField())
    return studies.defer("books").annotate(books_read=size)


def _tables(study: Study) -> list[tuple[Any, ...]]:
    """Each with its first rows, and whether those are all."""
    path = Value(f"$[0 to {_SHOWN - 1}]")
    first = Func("rows", path, function="jsonb_path_query_array", output_field=JSONField())
    tables = study.tables.defer("rows").annotate(first=first)
    shown = [(one, as_grid(files.types_of(one), one.first), one.size <= _SHOWN) for one in tables]
    return sorted(shown, key=lambda row: not row[2])


def _spelled(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value)) or "none"
