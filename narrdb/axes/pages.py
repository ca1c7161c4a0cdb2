"""One version of an axis, with everything by which to judge it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from analysis.errors import UserError
from annotations.admin.access import signed_in
from annotations.languages import language_name
from annotations.models import Axis, PairSet
from annotations.sheets.reader import read_enough
from narrdb.axes.building import from_contexts
from narrdb.axes.checking import figures, top_passages
from narrdb.axes.forms import Sampling
from narrdb.axes.list_pages import asked_for, last_builds, shown, watched
from narrdb.axes.pairs import add_pairs, delete_pairs
from narrdb.axes.versions import all_versions, is_default, retire, use_version
from narrdb.web.rendering import is_fragment, render_page, whole_number


def axis_page(request: HttpRequest, axis: str) -> HttpResponse:
    try:
        found = asked_for(request, axis)
    except UserError as error:
        raise Http404(str(error)) from None
    if request.method == "POST":
        try:
            _change(request, found)
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
        return redirect(request.get_full_path())
    builds = last_builds(name=found.name, language=found.language)
    if is_fragment(request):
        return watched(request, builds)
    checks = figures(found)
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
        **shown(builds),
    )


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
