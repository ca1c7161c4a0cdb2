"""One sentence for a request that is turned away before it reaches a view."""

from django.conf import settings
from django.core.exceptions import (
    DisallowedHost,
    RequestDataTooBig,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.http import HttpRequest, HttpResponse, JsonResponse


def is_for_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def refusal(request: HttpRequest, sentence: str, status: int = 400) -> HttpResponse:
    """In the shapes that the API's clients and the pages' scripts expect."""
    if is_for_api(request):
        return JsonResponse({"detail": sentence}, status=status)
    return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")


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
