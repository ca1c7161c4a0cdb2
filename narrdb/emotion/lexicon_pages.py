"""The lexicons and the categories of segments, which curators add to."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from analysis.document import language as profile
from analysis.errors import UserError
from analysis.languages import PROFILES
from analysis.readers.document import one_line
from annotations.actions.changing import require
from annotations.actions.lexicons import (
    choose_default_lexicon,
    described,
    remove_lexicon,
    standard_lexicon,
)
from annotations.actions.structure_labels import define_category, remove_category
from annotations.admin.access import signed_in
from annotations.admin.concurrency import MergingForm, OneValueForm
from annotations.labelling.structure import categories
from annotations.languages import chosen_language
from annotations.models import Lexicon
from narrdb.emotion.forms import CategoryForm, LexiconForm
from narrdb.emotion.lexicons import scorers
from narrdb.web.rendering import render_page


class _CategoryEditor(MergingForm, CategoryForm):
    pass


def lexicons(request: HttpRequest) -> HttpResponse:
    language, given = profile(chosen_language(request.GET.get("language"))), request.POST
    known, built_in = categories(language.code), language.meaning.examples
    if request.method == "POST":
        try:
            messages.success(request, _change(request))
            saved = {"language": given.get("language") or language.code}
            return redirect(reverse("emotion:lexicons", query=saved))
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
    added = Lexicon.objects.filter(language=language.code).defer("entries")
    stored = _stored_category(request)
    return render_page(
        request,
        "pages/emotion/lexicons.html",
        "Lexicons",
        language=language,
        languages=PROFILES.values(),
        lexicons=[(one, described(one)) for one in added],
        default=_default(language.code),
        stored_default=OneValueForm("default", _default(language.code)),
        defaults=[standard_lexicon(language.code), *(one.name for one in added)],
        categories=[
            (name, own, own != built_in.get(name), name in built_in) for name, own in known.items()
        ],
        lexicon_form=LexiconForm(initial={"language": language.code} | given.dict()),
        category_form=CategoryForm(initial=stored | given.dict()),
        stored_category=_CategoryEditor(initial=stored),
    )


def _default(language: str) -> str:
    return next(iter(scorers(language)))


def _stored_category(request: HttpRequest) -> dict[str, Any]:
    """The one that the address opens for editing, as the form's values."""
    name, language = request.GET.get("category", ""), chosen_language(request.GET.get("language"))
    return {"category": name, "language": language, "examples": categories(language).get(name)}


def _posted_category(request: HttpRequest) -> dict[str, Any]:
    stored, given = _stored_category(request), request.POST
    if any(given.get(name) != stored[name] for name in ("category", "language")):
        return CategoryForm(given).checked()
    editor = _CategoryEditor(given, initial=stored)
    editor.check()
    return editor.cleaned_data


def _change(request: HttpRequest) -> str:
    require(user := signed_in(request), "curate")
    given, language = request.POST, request.POST.get("language", "")
    if "default" in given:
        OneValueForm("default", _default(chosen_language(language)), given).check()
        name = one_line(given.get("default", ""))
        return choose_default_lexicon(name, language=language, user=user)
    done = "Saved."
    if "remove_lexicon" in given:
        remove_lexicon(one_line(given.get("remove_lexicon", "")), language=language, user=user)
    elif "remove_category" in given:
        remove_category(given.get("remove_category", ""), language=language, user=user)
    elif "category" in given:
        form = _posted_category(request)
        define_category(form["category"], form["examples"], language=language, user=user)
    elif file := request.FILES.get("file"):
        done = described(LexiconForm(given).add(file, user))
    else:
        raise UserError("Choose a file.")
    return f"{done} The books are being brought up to date."
