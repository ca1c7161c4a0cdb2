"""The list of axes, the form for another, and one version with its validation."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify

from analysis.errors import UserError
from analysis.languages import LANGUAGES
from annotations.admin.base import signed_in
from annotations.languages import language_name, library_languages
from annotations.models import Axis, AxisBuild, PairSet
from annotations.permissions import require
from annotations.sheets.reader import read_enough
from narrdb.axes.building import from_contexts
from narrdb.axes.forms import AxisForm, Sampling, as_given, define_axis
from narrdb.axes.validation import add_pairs, axis_metrics, delete_pairs, top_passages
from narrdb.axes.versions import (
    all_versions,
    build_default_axes,
    find_axis,
    is_default,
    retire,
    use_version,
)
from narrdb.web.rendering import is_fragment, render_page, whole_number


def axis_list(request: HttpRequest) -> HttpResponse:
    """List each language's axes, with any build under way."""
    builds = _last_builds()
    if is_fragment(request):
        return _build_progress(request, builds)
    defined = set(Axis.objects.values_list("language", flat=True))
    used = library_languages()
    shelves = [
        (language_name(code), _latest(code)) for code in LANGUAGES if code in {*used, *defined}
    ]
    return render_page(
        request, "pages/axes/list.html", "Axes", shelves=shelves, **_build_context(builds)
    )


def new_axis(request: HttpRequest) -> HttpResponse:
    """Show the form for an axis, perhaps filled in like another; on POST, build it."""
    require(user := signed_in(request), "add_axis")
    like = slugify(request.GET.get("like", ""))
    old = _requested_axis(request, like) if like else None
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


def axis_page(request: HttpRequest, axis: str) -> HttpResponse:
    """Show one version of an axis; on POST, use, retire or test it."""
    try:
        found = _requested_axis(request, axis)
    except UserError as error:
        raise Http404(str(error)) from None
    if request.method == "POST":
        try:
            _change(request, found)
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
        return redirect(request.get_full_path())
    builds = _last_builds(name=found.name, language=found.language)
    if is_fragment(request):
        return _build_progress(request, builds)
    checks = axis_metrics(found)
    poles = zip(
        (found.positive_label, found.negative_label),
        (
            [word for word in checks["words"] if word["pole"] == side]
            for side in ("positive", "negative")
        ),
        top_passages(found),
        strict=True,
    )
    return render_page(
        request,
        "pages/axes/axis.html",
        found.name.capitalize(),
        axis=found,
        language=language_name(found.language),
        checks=checks,
        poles=list(poles),
        versions=all_versions(found.language).filter(name=found.name).only("version"),
        is_default=is_default(found.name),
        form=Sampling(),
        **_build_context(builds),
    )


def _latest(language: str) -> list[Axis]:
    build_default_axes(language)
    rows = all_versions(language).defer("vector", "context_vectors")
    latest = {axis.name: axis for axis in rows.order_by("is_current", "version")}
    return sorted(latest.values(), key=lambda axis: (not axis.is_current, axis.name))


def _requested_axis(request: HttpRequest, name: str) -> Axis:
    version = whole_number(request.GET.get("version")) or None
    return find_axis(name, version, language=request.GET.get("language", ""))


def _last_builds(**chosen: str) -> list[AxisBuild]:
    builds = AxisBuild.objects.filter(**chosen).order_by("name", "language", "-pk")
    return list(builds.distinct("name", "language"))


def _build_context(builds: list[AxisBuild]) -> dict[str, object]:
    unfinished = sorted((one for one in builds if one.is_unfinished), key=lambda one: one.pk)
    return {"job": next(iter(unfinished), None), "failures": [one for one in builds if one.error]}


def _build_progress(request: HttpRequest, builds: list[AxisBuild]) -> HttpResponse:
    if job := _build_context(builds)["job"]:
        return render(request, "parts/job.html", {"job": job})
    return HttpResponse(headers={"HX-Refresh": "true"})


def _change(request: HttpRequest, axis: Axis) -> None:
    user, given = signed_in(request), request.POST
    if "use" in given:
        use_version(axis, user=user)
    elif "retire" in given:
        retire(axis, user=user)
    elif "compare" in given:
        sampling = Sampling(given).checked()
        from_contexts(axis.seeds, axis.language, **sampling, compared=axis, user=user)
    elif "remove" in given:
        pairs = get_object_or_404(PairSet, pk=whole_number(given["remove"]), axis=axis.name)
        delete_pairs(pairs, user=user)
    elif file := request.FILES.get("pairs"):
        add_pairs(axis, read_enough(file), file.name or "", user=user)
    else:
        raise UserError("Choose a file of pairs.")
