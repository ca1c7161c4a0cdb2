"""One sentence for a request that is turned away, or that the machine cannot serve."""

import sys
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.exceptions import (
    DisallowedHost,
    RequestDataTooBig,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.status import HTTP_409_CONFLICT
from rest_framework.views import exception_handler

from analysis.errors import UserError
from narrdb.database.connection import full_disk_message, is_connection_lost
from narrdb.pipeline.freshness import StaleError
from narrdb.web.rendering import plain_error

INSUFFICIENT_STORAGE = 507
_API = "/api/"


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    """Give every failure of the API one shape: {"detail": "A sentence."}."""
    if isinstance(error, StaleError):
        return Response({"detail": str(error)}, status=HTTP_409_CONFLICT)
    if isinstance(error, UserError):
        error = ParseError(str(error))
    elif isinstance(error, ValidationError) and isinstance(error.detail, dict):
        reasons = (f"{name}: {_in_words(said)}" for name, said in error.detail.items())
        # A reason may quote the input, and JSON can carry half a surrogate pair.
        error = ParseError(" ".join(reasons).encode(errors="backslashreplace").decode())
    return exception_handler(error, context)


def is_for_api(request: HttpRequest) -> bool:
    return request.path.startswith(_API)


def error_response(request: HttpRequest, sentence: str, status: int = 400) -> HttpResponse:
    return error_for_path(sentence, status, request.path)


def error_for_path(sentence: str, status: int, path: str) -> HttpResponse:
    """Return an error in the shape that the API's clients, or the pages' scripts, expect."""
    if path.startswith(_API):
        return JsonResponse({"detail": sentence}, status=status)
    return plain_error(sentence, status=status)


def too_large(request: HttpRequest, limit: int) -> HttpResponse:
    return error_response(request, f"Send less at once: the limit is {limit / 2**20:g} MB.", 413)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """In place of Django's page, which gives no cause."""
    match exception:
        case RequestDataTooBig():
            return too_large(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        case TooManyFilesSent():
            sentence = f"Send at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files at once."
        case TooManyFieldsSent():
            sentence = f"Send at most {settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,} fields at once."
        case DisallowedHost():
            sentence = (
                "narrdb does not answer to this host name: "
                "whoever runs it can add the name to NARRDB_ALLOWED_HOSTS."
            )
        case _:
            sentence = "The request could not be read."
    return error_response(request, sentence)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_api(request):
        return error_response(request, "There is no such route.", 404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error. A bug gets its usual page."""
    error = sys.exception()
    if sentence := full_disk_message(error):
        # Django would leave half an upload on the disk until its next garbage collection.
        for handler in request.upload_handlers:
            with suppress(OSError):
                handler.upload_interrupted()
        return error_response(request, sentence, INSUFFICIENT_STORAGE)
    if is_connection_lost(error):
        return error_response(request, "The database is not available: try again in a moment.", 503)
    return defaults.server_error(request)


def _in_words(said: Any) -> str:
    """A list's reasons come by the index of the item."""
    if isinstance(said, dict):
        return " ".join(map(_in_words, said.values()))
    return " ".join(map(str, said))
