"""Store one entry of the page's outbox: some answers, or the undoing of earlier ones."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.parsers import JSONParser

from analysis.document.spans import Span
from analysis.errors import UserError
from annotations.actions.recording import AlreadySavedError
from annotations.actions.speakers import Speaker, label_speaker, label_speakers
from annotations.actions.undo import undo
from annotations.labelling.known import known_character
from annotations.reviewing.queues import Queue
from annotations.reviewing.undoing import outcome_of
from narrdb.review.address import queue_of
from narrdb.web.rendering import plain_refusal

_MOST_ANSWERS = 50  # far more turns than one screen shows


class _Answer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    # A character's id, or else a name or a special answer.
    speaker = serializers.JSONField()


class _Entry(serializers.Serializer):
    user = serializers.IntegerField()
    token = serializers.UUIDField()
    undoes = serializers.UUIDField(default=None)
    answers = serializers.ListField(child=_Answer(), max_length=_MOST_ANSWERS, default=list)
    sampled = serializers.BooleanField(default=False)


@require_POST
def save(request: HttpRequest, slug: str) -> HttpResponse:
    """Sending an entry twice stores it once. An undo is answered with what is in force now."""
    queue = queue_of(request, slug)
    entry = _read(request)
    if entry["user"] != queue.user.pk:
        message = "Somebody else is signed in now. Sign in again as yourself."
        return plain_refusal(message, status=403)
    if entry["undoes"]:
        # An entry that was refused left nothing to undo.
        edit = queue.book.edits.filter(token=entry["undoes"], user=queue.user).first()
        if edit and (outcome := outcome_of(undo(edit, user=queue.user), queue.user)):
            return JsonResponse({"sentences": outcome.sentences, "isRestored": outcome.is_restored})
    else:
        with suppress(AlreadySavedError):
            _label(queue, entry["answers"], token=entry["token"], sampled=entry["sampled"])
    return HttpResponse(status=204)


def _read(request: HttpRequest) -> dict[str, Any]:
    try:
        entry = _Entry(data=JSONParser().parse(request))  # type: ignore[arg-type]
        entry.is_valid(raise_exception=True)
    except APIException:
        raise UserError("The server could not read that answer; reload the page.") from None
    return entry.validated_data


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
