"""Middleware that turns away strangers and outsize requests before any body is parsed."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from analysis.readers.archives import MAX_ARCHIVE_BYTES, MEGABYTE
from narrdb.web.error_handlers import is_for_api, refusal, too_large
from narrdb.web.rendering import is_fragment, signed_out

# The largest file that any route takes, and the form around it.
MAX_REQUEST_BYTES = MAX_ARCHIVE_BYTES + MEGABYTE
# The admin adds a condition to its query for each word.
LONGEST_LIST_SEARCH = 200


class LoginRequired(LoginRequiredMiddleware):
    """A view is closed unless it says otherwise. The API's do, and check tokens themselves."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if is_fragment(request):
            return signed_out()
        if request.method not in ("GET", "HEAD"):
            # Coming back after the login would be a GET, which such a route may refuse.
            return redirect(settings.LOGIN_URL)
        return super().handle_no_permission(request, view_func)


class SizeLimit(MiddlewareMixin):
    """Django limits a form's fields, but would store any amount of files, even for a login."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        searched = (request.GET.get(name, "") for name in ("q", "term"))
        if request.path.startswith("/admin/") and max(map(len, searched)) > LONGEST_LIST_SEARCH:
            return refusal(request, f"Search for at most {LONGEST_LIST_SEARCH} characters.")
        # The API reads no body until it has seen a token.
        is_upload = request.content_type == "multipart/form-data" and (
            is_for_api(request) or request.user.is_authenticated
        )
        limit = MAX_REQUEST_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = str(request.META.get("CONTENT_LENGTH", ""))
        return too_large(request, limit) if length.isdecimal() and int(length) > limit else None
