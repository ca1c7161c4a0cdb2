"""A book's voices, its shape and its concept."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import Func, JSONField, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.emotion.dynamics import STRETCH, matched_metrics, named
from analysis.errors import UserError
from analysis.structure.concept import CONCEPTS
from annotations.actions.structure_labels import label_concept
from annotations.admin.access import signed_in
from annotations.labelling.structure import concepts
from annotations.models import Book, Study
from narrdb.books.figures import Drawing, Emotion, EmotionForm
from narrdb.charts.drawings import drawing_context, drawn
from narrdb.emotion.pairs import as_rows, correlations
from narrdb.emotion.reading import Spoken
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.studies.grid import grid_of
from narrdb.web.receipts import receipt, to_receipt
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
        concept=concepts([book]).get(book.pk),
        choices=CONCEPTS,
        **_last_concept(book),
        **shown,
        **drawing_context(),
    )


@require_POST
def concept(request: HttpRequest, slug: str) -> HttpResponse:
    book = get_object_or_404(Book, slug=slug)
    label = label_concept(book, request.POST.get("concept", ""), user=signed_in(request))
    return to_receipt(reverse("emotion:emotion", args=[slug]), label.edit)


def _analysed(request: HttpRequest, book: Book) -> tuple[dict[str, Any], dict[str, Drawing]]:
    chosen = Emotion(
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
    if chosen.spoken:
        drawings["arc"] = chosen.draw_arc
    if "figure" in request.GET:
        return {}, drawings
    voice, window = chosen.voices[form.cleaned_data["voice"]], form.cleaned_data["window"]
    shown = {
        "form": form,
        "given": form.cleaned_data,
        "name": chosen.reading.name(voice),
        "tokens": len(voice.tokens),
        "spoken": chosen.spoken,
        "shape": chosen.shape,
        "metrics": grid_of(_metrics(arcs, window)),
        "stretch": STRETCH * window,
        "quiet": len(chosen.voices) - len(arcs),
        "correlations": grid_of(_correlations(arcs)),
    }
    return shown, drawings


def _metrics(arcs: list[Spoken], window: int) -> Iterator[dict[str, Any]]:
    for one, row in zip(arcs, matched_metrics([one.arc for one in arcs], window), strict=True):
        yield {"voice": one.name, "tokens": len(one.values), "coverage": one.coverage} | named(row)


def _correlations(arcs: list[Spoken]) -> Iterator[dict[str, Any]]:
    for row in as_rows(list(correlations(arcs, np.random.default_rng(0)))):
        second = f"{row['second']} (the narrator)" if row["is_narrator"] else row["second"]
        yield {"first": row["first"], "second": second, "rho": row["rho"]} | {
            "chance": f"±{row['chance_high']:.2f}",
            "p": row["p"],
            "q": row["q"],
        }


def _last_concept(book: Book) -> dict[str, Any]:
    studies = Study.objects.filter(kind="concept", books__contains=[book.slug])
    if not (study := studies.only("pk").first()):
        return {}
    path = Value(f'$[*] ? (@.book == "{book.slug}")')
    own = Func("rows", path, function="jsonb_path_query_array", output_field=JSONField())
    rows = dict(study.tables.annotate(own=own).values_list("name", "own"))
    return {
        "study": study,
        "scored": next(iter(rows["concepts"]), None),
        "passages": rows["passages"],
    }
