"""The list of axes, and the form for another."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.admin.access import signed_in
from annotations.models import Axis, AxisBuild
from narrdb.axes.defining import AxisForm, as_given, define_axis
from narrdb.axes.versions import build_default_axes, find_axis
from narrdb.pages.rendering import is_fragment, render_page, whole_number


def axes(request: HttpRequest) -> HttpResponse:
    builds = last_builds()
    if is_fragment(request):
        return watched(request, builds)
    build_default_axes()
    rows = Axis.objects.defer("vector", "context_vectors").order_by("is_current", "version")
    latest = {axis.name: axis for axis in rows}
    ordered = sorted(latest.values(), key=lambda axis: (not axis.is_current, axis.name))
    return render_page(request, "pages/axes/list.html", "Axes", axes=ordered, **shown(builds))


def new(request: HttpRequest) -> HttpResponse:
    require(user := signed_in(request), "add_axis")
    like, version = slugify(request.GET.get("like", "")), whole_number(request.GET.get("version"))
    old = find_axis(like, version or None) if like else None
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
            return redirect("axes:axis", made.name)
    return render_page(request, "pages/axes/new.html", "New axis", form=form)


def last_builds(**chosen: str) -> list[AxisBuild]:
    return list(AxisBuild.objects.filter(**chosen).order_by("name", "-pk").distinct("name"))


def shown(builds: list[AxisBuild]) -> dict[str, object]:
    unfinished = sorted((one for one in builds if one.is_unfinished), key=lambda one: one.pk)
    return {"job": next(iter(unfinished), None), "failures": [one for one in builds if one.error]}


def watched(request: HttpRequest, builds: list[AxisBuild]) -> HttpResponse:
    if job := shown(builds)["job"]:
        return render(request, "parts/job.html", {"job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})
