"""The list of axes, and the form for another."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify

from analysis.errors import UserError
from analysis.languages import LANGUAGES
from annotations.actions.changing import require
from annotations.admin.access import signed_in
from annotations.languages import language_name, library_languages
from annotations.models import Axis, AxisBuild
from narrdb.axes.forms import AxisForm, as_given, define_axis
from narrdb.axes.versions import all_versions, build_default_axes, find_axis
from narrdb.web.rendering import is_fragment, render_page, whole_number


def axes(request: HttpRequest) -> HttpResponse:
    builds = last_builds()
    if is_fragment(request):
        return watched(request, builds)
    defined = set(Axis.objects.values_list("language", flat=True))
    used = library_languages()
    shelves = [
        (language_name(code), _latest(code)) for code in LANGUAGES if code in {*used, *defined}
    ]
    return render_page(request, "pages/axes/list.html", "Axes", shelves=shelves, **shown(builds))


def _latest(language: str) -> list[Axis]:
    build_default_axes(language)
    rows = all_versions(language).defer("vector", "context_vectors")
    latest = {axis.name: axis for axis in rows.order_by("is_current", "version")}
    return sorted(latest.values(), key=lambda axis: (not axis.is_current, axis.name))


def asked_for(request: HttpRequest, name: str) -> Axis:
    version = whole_number(request.GET.get("version")) or None
    return find_axis(name, version, language=request.GET.get("language", ""))


def new(request: HttpRequest) -> HttpResponse:
    require(user := signed_in(request), "add_axis")
    like = slugify(request.GET.get("like", ""))
    old = asked_for(request, like) if like else None
    form = AxisForm(
        initial=as_given(old) | {"construction": old.construction} | old.sample if old else {}
    )
    if request.method == "POST" and (form := AxisForm(request.POST)).is_valid():
        try:
            made = define_axis(form.cleaned_data, user=user)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            if isinstance(made, AxisBuild):
                return redirect("axes:list")
            messages.success(request, "The books are being scored on it, from their vectors.")
            return redirect(
                reverse("axes:axis", args=[made.name], query={"language": made.language})
            )
    return render_page(request, "pages/axes/new.html", "New axis", form=form)


def last_builds(**chosen: str) -> list[AxisBuild]:
    builds = AxisBuild.objects.filter(**chosen).order_by("name", "language", "-pk")
    return list(builds.distinct("name", "language"))


def shown(builds: list[AxisBuild]) -> dict[str, object]:
    unfinished = sorted((one for one in builds if one.is_unfinished), key=lambda one: one.pk)
    return {"job": next(iter(unfinished), None), "failures": [one for one in builds if one.error]}


def watched(request: HttpRequest, builds: list[AxisBuild]) -> HttpResponse:
    if job := shown(builds)["job"]:
        return render(request, "parts/job.html", {"job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})
