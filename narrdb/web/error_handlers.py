"""One sentence for a request that is turned away, or that the machine cannot serve."""

import sys
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import (
    DisallowedHost,
    RequestDataTooBig,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults

from narrdb.database.outages import full_disk, is_outage
from narrdb.web.rendering import plain_refusal

INSUFFICIENT_STORAGE = 507
_API = "/api/"


def is_for_api(request: HttpRequest) -> bool:
    return request.path.startswith(_API)


def refusal(request: HttpRequest, sentence: str, status: int = 400) -> HttpResponse:
    return worded(sentence, status, request.path)


def worded(sentence: str, status: int, path: str) -> HttpResponse:
    """In the shapes that the API's clients and the pages' scripts expect."""
    if path.startswith(_API):
        return JsonResponse({"detail": sentence}, status=status)
    return plain_refusal(sentence, status=status)


def too_large(request: HttpRequest, limit: int) -> HttpResponse:
    return refusal(request, f"Send less at once: the limit is {limit / 2**20:g} MB.", 413)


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
    return refusal(request, sentence)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_api(request):
        return refusal(request, "There is no such route.", 404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error. A bug gets its usual page."""
    error = sys.exception()
    if sentence := full_disk(error):
        # Django would leave half an upload on the disk until its next garbage collection.
        for handler in request.upload_handlers:
            with suppress(OSError):
                handler.upload_interrupted()
        return refusal(request, sentence, INSUFFICIENT_STORAGE)
    if is_outage(error):
        return refusal(request, "The database is not available: try again in a moment.", 503)
    return defaults.server_error(request)
