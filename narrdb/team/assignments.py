"""Everybody's open work; handing it out and closing it."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from analysis.errors import UserError
from annotations.actions.changing import require
from annotations.actions.team import assign, close_assignment, share_out
from annotations.admin.access import signed_in
from annotations.models import Assignment, Book, Section
from annotations.teamwork.closing import preview_closing
from annotations.teamwork.progress import progress
from narrdb.web.rendering import render_page

_PAGE = 12  # assignments: a screen or two
_USUAL_OVERLAP = 20  # per cent: a few hundred turns of a novel, enough for a steady alpha


class AssignmentForm(forms.Form):
    annotators = forms.ModelMultipleChoiceField(
        User.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one annotator."},
    )
    first = forms.ModelChoiceField(
        Section.objects.none(), required=False, empty_label="The beginning"
    )
    last = forms.ModelChoiceField(Section.objects.none(), required=False, empty_label="The end")
    is_shared = forms.BooleanField(required=False)
    overlap = forms.IntegerField(required=False, initial=_USUAL_OVERLAP)
    is_blind = forms.BooleanField(required=False)

    def __init__(self, book: Book, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.book = book
        able = User.objects.with_perm("annotations.add_label").filter(is_staff=True)
        chapters = book.sections.all()
        choices = {"annotators": able.order_by("username"), "first": chapters, "last": chapters}
        for name, rows in choices.items():
            self.fields[name].queryset = rows  # type: ignore[attr-defined]
        for name in ("first", "last", "overlap"):
            self.fields[name].widget.attrs["class"] = "field"
        self.fields["overlap"].widget.attrs.update(min=0, max=99)

    def save(self, user: User) -> bool:
        """Whether the work was handed out. If not, the form holds the reason."""
        require(user, "curate")
        if not self.is_valid():
            return False
        given = self.cleaned_data
        people, first, last = list(given["annotators"]), given["first"], given["last"]
        if first or last:
            first, last = first or self.book.sections.first(), last or self.book.sections.last()
        common = {"user": user, "first": first, "last": last, "is_blind": given["is_blind"]}
        try:
            if given["is_shared"]:
                share_out(self.book, people, overlap=(given["overlap"] or 0) / 100, **common)
            else:
                assign(self.book, people, **common)
        except UserError as error:
            self.add_error(None, str(error))
        return not self.errors


def work(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    assignments = Assignment.objects.filter(closed=None)
    if not user.has_perm("annotations.curate"):
        assignments = assignments.filter(annotators=user)
    own = Exists(Assignment.annotators.through.objects.filter(assignment=OuterRef("pk"), user=user))
    ordered = assignments.order_by(own.desc(), "book_id", "start_char", "pk")
    page = Paginator(ordered, _PAGE).get_page(request.GET.get("page"))
    # The stubs do not know that a page of a queryset is a queryset.
    rows = progress(page.object_list, user)  # type: ignore[arg-type]
    return render_page(
        request,
        "pages/team/work.html",
        "My work",
        page=page,
        mine=[row for row in rows if user in row.done],
        others=[row for row in rows if user not in row.done],
    )


def close(request: HttpRequest, slug: str, assignment_id: int) -> HttpResponse:
    """What would come into force on GET; the closing on POST."""
    user = signed_in(request)
    require(user, "curate")
    assignment = get_object_or_404(Assignment, book__slug=slug, pk=assignment_id)
    if request.method == "POST":
        close_assignment(assignment, user=user)
    if assignment.closed:
        messages.success(request, f"“{assignment}” is closed.")
        return redirect("team:book", slug)
    return render_page(
        request,
        "pages/team/close.html",
        "Close an assignment",
        book=assignment.book,
        tab="team:book",
        assignment=assignment,
        rows=progress(Assignment.objects.filter(pk=assignment.pk), user),
        closing=preview_closing(assignment) if assignment.is_blind else None,
    )
