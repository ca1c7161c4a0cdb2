"""The review page, and what its script reads."""

from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from analysis.document.names import fold
from annotations.actions.recording import open_assignments
from annotations.compiled import compiled_values, counted
from annotations.labelling.known import known_entities
from annotations.labelling.names import MOST_SUGGESTIONS, Fit, called, ranked
from annotations.models import Book, Entity, Label, StageRun, Turn
from annotations.models.fields import NAME_LENGTH
from annotations.reviewing.estimate import SMALLEST_SAMPLE, sampled_labels
from annotations.reviewing.queues import Order, Queue
from narrdb.quotations.speakers_stage import SpeakersStage
from narrdb.review.address import queue_of
from narrdb.review.cards import card_for
from narrdb.web.rendering import render_page, whole_number


def review(request: HttpRequest, slug: str) -> HttpResponse:
    queue = queue_of(request, slug)
    book = queue.book
    return render_page(
        request,
        "pages/review/review.html",
        f"Review {book.title}",
        book=book,
        tab="review:review",
        queue=queue,
        orders=Order.choices,
        characters=_people(queue) if queue.order == Order.CHARACTER else (),
        assignments=open_assignments(book, queue.user),
        smallest_sample=SMALLEST_SAMPLE,
        setup={
            **{name: reverse(f"review:{name}", args=[slug]) for name in ("card", "cast", "save")},
            "user": queue.user.pk,
            "digest": book.digest,
            "isSample": queue.is_sample,
            "since": _results(book),
        },
    )


def card(request: HttpRequest, slug: str) -> HttpResponse:
    """The turn at the offset `at`, else the queue's next; and how the work stands."""
    queue = queue_of(request, slug)
    query = request.GET
    without = [whole_number(start) for start in query.get("without", "").split(",") if start]
    # First, so that a result stored while the turn is read still triggers a refresh.
    progress = _progress(queue, without, since=whole_number(query.get("since")))
    if "at" in query:
        later = queue.book.turns.filter(end_char__gt=whole_number(query.get("at")))
        turn = later.first() or queue.book.turns.last()
    else:
        turn = queue.next_turn(after=whole_number(query.get("after")), without=without)
    return JsonResponse({"card": turn and card_for(queue, turn), "progress": progress})


def cast(request: HttpRequest, slug: str) -> HttpResponse:
    """The people who fit the typed name `q`, best first.

    The first is `certain` if the name is theirs alone, and `likely` if no other name has the
    typed words or begins with them.
    """
    people = _people(queue_of(request, slug))
    typed = request.GET.get("q", "")[:NAME_LENGTH]
    is_name = bool(fold(typed))
    fits = ranked(typed, people) if is_name else dict.fromkeys(people, Fit.PREFIXES)
    namesakes = called(typed, people)
    return JsonResponse(
        {
            "cast": [
                {"speaker": one.pk, "name": one.name, "aliases": one.aliases}
                for one in list(fits)[:MOST_SUGGESTIONS]
            ],
            "certain": len(namesakes) == 1,
            "likely": is_name and sum(fit <= Fit.PREFIXES for fit in fits.values()) == 1,
            "canAdd": is_name and not namesakes,
        }
    )


def _people(queue: Queue) -> list[Entity]:
    """The most talkative first."""
    people = known_entities(queue.book, queue.user).filter(type=Entity.Type.PER)
    return list(people.alias(spoken=Count("turns")).order_by("-spoken", "name"))


def _progress(queue: Queue, without: list[int], *, since: int) -> dict[str, Any]:
    book = queue.book
    results = _results(book)
    return {
        "status": book.status,
        "results": results,
        "left": queue.left(without),
        "changed": _revised(book.pk, since)[0][0] if results > since else 0,
        "sampled": _drawn(book.pk)[0][0] if queue.is_sample else None,
    }


def _results(book: Book) -> int:
    return next((results for (results,) in _speakers_results(book.pk)), 0)


@compiled_values
def _speakers_results(book: Any) -> QuerySet[StageRun, Any]:
    return StageRun.objects.filter(book=book, stage=SpeakersStage.name).values_list("results")


@compiled_values
def _revised(book: Any, since: Any) -> QuerySet[Turn, Any]:
    return counted(Turn.objects.filter(book=book, revised__gt=since, is_labelled=False))


@compiled_values
def _drawn(book: Any) -> QuerySet[Label, Any]:
    return counted(sampled_labels(book), distinct="start_char")
