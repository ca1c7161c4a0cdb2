"""The kinds of study, those that have been run, and the form for another."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.errors import UserError
from annotations.admin.access import signed_in
from annotations.models import Book, Study
from narrdb.studies import running
from narrdb.studies.catalogue import NAMES, SUBJECTS, find_kind
from narrdb.studies.pages import with_size
from narrdb.web.rendering import render_page, whole_number

_LISTED = 8  # above the kinds, which must stay in sight


def studies(request: HttpRequest) -> HttpResponse:
    rows = with_size(Study.objects.select_related("user")).defer("inputs", "provenance", "notes")
    page = Paginator(rows, _LISTED).get_page(request.GET.get("page"))
    return render_page(
        request,
        "pages/studies/list.html",
        "Studies",
        subjects={
            subject: [(name, find_kind(name)) for name in names]
            for subject, names in SUBJECTS.items()
        },
        has_books=Book.objects.exists(),
        page=page,
        studies=[(study, find_kind(study.kind)) for study in page],
    )


def new(request: HttpRequest, name: str) -> HttpResponse:
    """The address may give values to start from, or with `like` a study to take them from."""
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
