"""The page of a book's emotion arcs and shape, and the page of lexicons."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from analysis.emotion.dynamics import STRETCH, matched_metrics, metrics_by_name
from analysis.errors import UserError
from analysis.languages import PROFILES, profile
from analysis.readers.document import one_line
from annotations.actions.lexicons import (
    choose_default_lexicon,
    described,
    remove_lexicon,
    standard_lexicon,
)
from annotations.admin.base import signed_in
from annotations.admin.forms import OneValueForm
from annotations.languages import chosen_language
from annotations.models import Book, Lexicon
from annotations.permissions import require
from narrdb.charts.pages import Drawing, drawing_context, drawn
from narrdb.emotion.forms import ArcSelection, EmotionForm, LexiconForm
from narrdb.emotion.pairs import as_rows, correlate_voices
from narrdb.emotion.scoring import VoiceArc, scorers
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.structure.pages import categories_panel, change_category, concept_panel
from narrdb.tables.results import grid_of
from narrdb.web.receipts import receipt
from narrdb.web.rendering import render_page


def emotion(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    if "image" in request.GET:
        require_fresh(Scope.of_book(book, "emotion", "structure"))
    shown: dict[str, Any] = {}
    drawings: dict[str, Drawing] = {}
    if book.runs.filter(stage="emotion", results__gt=0).exists():
        shown, drawings = _analysed(request, book)
    if "figure" in request.GET:
        return drawn(request, book.slug, drawings)
    return render_page(
        request,
        "pages/emotion/book.html",
        f"Emotion in {book.title}",
        book=book,
        tab="emotion:emotion",
        receipt=receipt(request, book),
        **concept_panel(book),
        **shown,
        **drawing_context(),
    )


def lexicons(request: HttpRequest) -> HttpResponse:
    language, given = profile(chosen_language(request.GET.get("language"))), request.POST
    if request.method == "POST":
        try:
            messages.success(request, _change(request))
            saved = {"language": given.get("language") or language.code}
            return redirect(reverse("emotion:lexicons", query=saved))
        except UserError as error:
            messages.error(request, f"Nothing was saved. {error}")
    added = Lexicon.objects.filter(language=language.code).defer("entries")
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
        lexicon_form=LexiconForm(initial={"language": language.code} | given.dict()),
        **categories_panel(request),
    )


def _analysed(request: HttpRequest, book: Book) -> tuple[dict[str, Any], dict[str, Drawing]]:
    chosen = ArcSelection(
        book, {name: request.GET[name] for name in EmotionForm.base_fields if request.GET.get(name)}
    )
    if not (form := chosen.form).is_valid():
        return {"form": form}, {}
    try:
        arcs = chosen.arcs
    except UserError as error:
        form.add_error(None, str(error))
        return {"form": form}, {}
    drawings: dict[str, Drawing] = {"shape": chosen.draw_shape}
    if chosen.voice_arc:
        drawings["arc"] = chosen.draw_arc
    if "figure" in request.GET:
        return {}, drawings
    voice, window = chosen.voices[form.cleaned_data["voice"]], form.cleaned_data["window"]
    shown = {
        "form": form,
        "given": form.cleaned_data,
        "name": chosen.scored.name(voice),
        "tokens": len(voice.tokens),
        "spoken": chosen.voice_arc,
        "shape": chosen.shape,
        "metrics": grid_of(_metrics(arcs, window)),
        "stretch": STRETCH * window,
        "quiet": len(chosen.voices) - len(arcs),
        "correlations": grid_of(_correlations(arcs)),
    }
    return shown, drawings


def _metrics(arcs: list[VoiceArc], window: int) -> Iterator[dict[str, Any]]:
    for one, row in zip(arcs, matched_metrics([one.arc for one in arcs], window), strict=True):
        yield {
            "voice": one.name,
            "tokens": len(one.values),
            "coverage": one.coverage,
        } | metrics_by_name(row)


def _correlations(arcs: list[VoiceArc]) -> Iterator[dict[str, Any]]:
    for row in as_rows(list(correlate_voices(arcs, np.random.default_rng(0)))):
        second = f"{row['second']} (the narrator)" if row["is_narrator"] else row["second"]
        yield {"first": row["first"], "second": second, "rho": row["rho"]} | {
            "chance": f"±{row['chance_high']:.2f}",
            "p": row["p"],
            "q": row["q"],
        }


def _default(language: str) -> str:
    return next(iter(scorers(language)))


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
    elif "category" in given or "remove_category" in given:
        change_category(request)
    elif file := request.FILES.get("file"):
        done = described(LexiconForm(given).add(file, user))
    else:
        raise UserError("Choose a file.")
    return f"{done} The books are being brought up to date."
