"""A book's voices, its shape and its concept."""

from typing import Any

from django.db.models import Func, JSONField, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis.emotion.dynamics import metrics
from analysis.emotion.lexicons import DIMENSIONS
from analysis.emotion.voices import NOVEL
from analysis.errors import UserError
from analysis.structure.concept import CONCEPTS
from annotations.actions.structure_labels import label_concept
from annotations.admin.access import signed_in
from annotations.labelling.structure import concepts
from annotations.models import Book, Study
from narrdb import fields
from narrdb.emotion.lexicons import scorers
from narrdb.emotion.pairs import correlations
from narrdb.emotion.reading import Reading, Spoken
from narrdb.pages.drawings import Drawing, drawing_context, drawn
from narrdb.pages.grid import grid_of
from narrdb.pages.history.receipts import receipt, to_receipt
from narrdb.pages.rendering import render_page
from narrdb.pipeline.freshness import Scope, require_fresh
from narrdb.studies.emotions import window_field


class Controls(fields.Form):
    voice = fields.Choice((), initial=NOVEL)
    lexicon = fields.Choice(())
    dimension = fields.Choice(DIMENSIONS, initial=DIMENSIONS[0])
    window = window_field()
    time = fields.Choice([("own", "The voice's own"), ("book", "The book's")], initial="own")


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
    from narrdb.pages.emotion.charts import shape_chart, voice_chart

    reading, lexicons = Reading(book), scorers(book.language)
    voices = {str(voice.speaker or voice.kind): voice for voice in reading.voices}
    first = lexicons.get(request.GET.get("lexicon", ""), next(iter(lexicons.values())))
    defaults = {"lexicon": first.name, "dimension": first.dimensions[0]}
    form = Controls.of_address(defaults | request.GET.dict())
    form.choose("voice", {key: reading.name(voice) for key, voice in voices.items()})
    form.choose("lexicon", {name: name for name in lexicons})
    if not form.is_valid():
        return {"form": form}, {}
    given = form.cleaned_data
    voice, dimension = voices[given["voice"]], given["dimension"]
    try:
        arcs = list(reading.arcs(lexicons[given["lexicon"]], dimension, given["window"]))
    except UserError as error:
        form.add_error(None, str(error))
        return {"form": form}, {}
    shape = book.shapes.filter(lexicon=given["lexicon"], dimension=dimension).first()
    drawings: dict[str, Drawing] = {"shape": lambda found: shape_chart(found, book, shape)}
    if spoken := next((one for one in arcs if one.voice is voice), None):
        drawings["arc"] = lambda found: voice_chart(
            found, reading, spoken, dimension, on_books_time=given["time"] == "book"
        )
    if "figure" in request.GET:
        return {}, drawings
    shown = {
        "form": form,
        "given": given,
        "name": reading.name(voice),
        "tokens": len(voice.tokens),
        "spoken": spoken,
        "shape": shape,
        "metrics": grid_of(map(_metrics, arcs)),
        "quiet": len(voices) - len(arcs),
        "correlations": grid_of(correlations(arcs)),
    }
    return shown, drawings


def _metrics(spoken: Spoken) -> dict[str, Any]:
    about = {"voice": spoken.name, "tokens": len(spoken.voice.tokens), "coverage": spoken.coverage}
    return about | metrics(spoken.arc)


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
