"""The lexicons and the categories of segments, which curators add to."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from analysis.errors import UserError
from analysis.reading.document import one_line
from analysis.structure.examples import EXAMPLES
from annotations.actions.changing import require
from annotations.actions.lexicons import described, remove_lexicon
from annotations.actions.structure_labels import define_category, remove_category
from annotations.admin.access import signed_in
from annotations.labelling.structure import categories
from annotations.models import Lexicon
from narrdb.emotion.forms import CategoryForm, LexiconForm
from narrdb.pages.rendering import render_page


def lexicons(request: HttpRequest) -> HttpResponse:
    known, given = categories(), request.POST
    if request.method == "POST":
        try:
            messages.success(request, f"{_change(request)} The books are being brought up to date.")
            return redirect("emotion:lexicons")
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
    edited = request.GET.get("category", "")
    return render_page(
        request,
        "pages/emotion/lexicons.html",
        "Lexicons",
        lexicons=[(one, described(one)) for one in Lexicon.objects.defer("entries")],
        categories=[
            (name, own, own != EXAMPLES.get(name), name in EXAMPLES) for name, own in known.items()
        ],
        lexicon_form=LexiconForm(initial=given.dict()),
        category_form=CategoryForm(
            initial={"category": edited, "examples": known.get(edited)} | given.dict()
        ),
    )


def _change(request: HttpRequest) -> str:
    require(user := signed_in(request), "curate")
    given = request.POST
    if "remove_lexicon" in given:
        remove_lexicon(one_line(given.get("remove_lexicon", "")), user=user)
    elif "remove_category" in given:
        remove_category(given.get("remove_category", ""), user=user)
    elif "category" in given:
        define_category(*CategoryForm(given).checked().values(), user=user)
    elif file := request.FILES.get("file"):
        return described(LexiconForm(given).add(file, user))
    else:
        raise UserError("Choose a file.")
    return "Saved."
