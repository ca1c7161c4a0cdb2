"""The review page, and the routes by which its script reads cards and saves answers."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST
from rest_framework import serializers

from analysis.document.names import fold
from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.admin.base import signed_in
from annotations.character_names import MOST_SUGGESTIONS, Fit, called, ranked
from annotations.compiled import compiled, compiled_values, counted
from annotations.in_force.visibility import known_character, known_entities, open_assignments
from annotations.kinds.speaker import Speaker, label_speaker, label_speakers
from annotations.labelling.recording import AlreadySavedError
from annotations.models import Book, Entity, Label, StageRun, Turn
from annotations.models.fields import NAME_LENGTH
from annotations.permissions import require
from annotations.review.accuracy import SMALLEST_SAMPLE, current_sample
from annotations.review.cast_queue import waiting_for
from annotations.review.queues import Order, Queue
from narrdb.quotations.speakers_stage import SpeakersStage
from narrdb.review.cards import card_for
from narrdb.web.outbox import Entry, somebody_else, undo_entry
from narrdb.web.rendering import render_page, whole_number

_MOST_ANSWERS = 50  # far more turns than one screen shows


class _Answer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    # A character's id, or else a name or a special answer.
    speaker = serializers.JSONField()


class _Entry(Entry):
    answers = serializers.ListField(child=_Answer(), max_length=_MOST_ANSWERS, default=list)
    sampled = serializers.BooleanField(default=False)


def review(request: HttpRequest, slug: str) -> HttpResponse:
    """Show the review page for one queue."""
    queue = _requested_queue(request, slug)
    book = queue.book
    return render_page(
        request,
        "pages/review/review.html",
        f"Review {book.title}",
        book=book,
        tab="review:review",
        queue=queue,
        orders=Order.choices,
        has_sets=book.prediction_sets.exists(),
        has_dialogue=book.turns.exists(),
        characters=_people(queue) if queue.order == Order.CHARACTER else (),
        assignments=open_assignments(book, queue.user),
        cast_waiting=waiting_for(book, queue.user),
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
    """Return the turn at the offset `at`, else the queue's next, and the progress so far."""
    queue = _requested_queue(request, slug)
    query = request.GET
    without = [whole_number(start) for start in query.get("without", "").split(",") if start]
    # First, so that a result stored while the turn is read still triggers a refresh.
    progress = _progress(queue, without, since=whole_number(query.get("since")))
    if "at" in query:
        later = queue.book.quotations.filter(end_char__gt=whole_number(query.get("at")))
        turn = (
            queue.book.turns.filter(pk=later.values("turn")[:1]).first() or queue.book.turns.last()
        )
    else:
        turn = queue.next_turn(after=whole_number(query.get("after")), without=without)
    return JsonResponse({"card": turn and card_for(queue, turn), "progress": progress})


def cast(request: HttpRequest, slug: str) -> HttpResponse:
    """Return the people who fit the typed name `q`, best first.

    The first is `certain` if the name is theirs alone, and `likely` if no other name has the
    typed words or begins with them.
    """
    people = _people(_requested_queue(request, slug))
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


@require_POST
def save(request: HttpRequest, slug: str) -> HttpResponse:
    """Store one entry of the page's outbox: some answers, or the undoing of earlier ones.

    Sending an entry twice stores it once. An undo is answered with what is in force now.
    """
    queue = _requested_queue(request, slug)
    entry = _Entry.of(request)
    if entry["user"] != queue.user.pk:
        return somebody_else()
    if entry["undoes"]:
        return undo_entry(entry["undoes"], queue.user)
    with suppress(AlreadySavedError):
        _label(queue, entry["answers"], token=entry["token"], sampled=entry["sampled"])
    return HttpResponse(status=204)


def _requested_queue(request: HttpRequest, slug: str) -> Queue:
    user = signed_in(request)
    require(user, "add_label")
    if not (found := _with_slug(slug)):
        raise Http404("There is no such book.")
    book = found[0]
    query = request.GET
    order = query.get("queue") or (Order.CHARACTER if query.get("character") else Order.USEFUL)
    if order not in Order.values:
        raise UserError(f"A queue is one of {', '.join(Order.values)}.")
    character = assignment = None
    if order == Order.CHARACTER and query.get("character"):
        try:
            character = known_character(book, whole_number(query.get("character")), user)
        except UserError:
            raise Http404("This book has no such character.") from None
    if query.get("assignment"):
        assignment = get_object_or_404(book.assignments, pk=whole_number(query.get("assignment")))
    return Queue(book, user, Order(order), character, assignment)


@compiled
def _with_slug(slug: Any) -> QuerySet[Book]:
    return Book.objects.filter(slug=slug).order_by()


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
    return counted(current_sample(book), distinct="start_char")


def _label(queue: Queue, answers: list[dict[str, Any]], *, token: UUID, sampled: bool) -> None:
    said = [(Span(one["start"], one["end"]), _speaker(queue, one["speaker"])) for one in answers]
    if not said:
        raise UserError("There is no answer to save.")
    if len(said) == 1:
        label_speaker(
            queue.book, *said[0], user=queue.user, sampled=sampled, must_exist=True, token=token
        )
    else:
        label_speakers(queue.book, said, user=queue.user, token=token)


def _speaker(queue: Queue, meant: object) -> Speaker:
    if isinstance(meant, str):
        return meant
    if type(meant) is not int:
        raise UserError("That character is not in the cast; choose again.")
    return known_character(queue.book, meant, queue.user)
