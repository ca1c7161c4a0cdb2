"""Middleware that checks the proxy, the login and the size of a request before its body is read."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from analysis.readers.archives import MAX_ARCHIVE_BYTES, MEGABYTE
from narrdb.web.error_handlers import error_response, is_for_api, too_large
from narrdb.web.rendering import is_fragment, signed_out

# The largest file that any route takes, and the form around it.
MAX_REQUEST_BYTES = MAX_ARCHIVE_BYTES + MEGABYTE
# The admin adds a condition to its query for each word.
LONGEST_LIST_SEARCH = 200
# One IPv6 subscriber has a whole /64.
_SUBSCRIBER_BYTES = 8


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
            return error_response(request, f"Search for at most {LONGEST_LIST_SEARCH} characters.")
        # The API reads no body until it has seen a token.
        is_upload = request.content_type == "multipart/form-data" and (
            is_for_api(request) or request.user.is_authenticated
        )
        limit = MAX_REQUEST_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = str(request.META.get("CONTENT_LENGTH", ""))
        return too_large(request, limit) if length.isdecimal() and int(length) > limit else None


def require_proxy(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware: with an https address, all but a health probe must come through the proxy."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.SECURE_SSL_REDIRECT or request.path == reverse("health"):
            return respond(request)
        # Django would redirect to https, for ever if the proxy is at fault.
        if not _is_from_proxy(request) or "X-Forwarded-Proto" not in request.headers:
            return error_response(
                request,
                f"Open {settings.NARRDB_PUBLIC_URL}/ instead. If you did, its proxy must send "
                f"X-Forwarded-Proto, and NARRDB_PROXIES must name {_peer(request) or 'it'}.",
            )
        # Some proxies send the address that they forward to, which no browser could follow.
        request.META["HTTP_HOST"] = settings.SECURE_SSL_HOST
        return respond(request)

    return middleware


def client_address(request: HttpRequest) -> str:
    """Return where a request really came from, or an empty string if its proxy has not said."""
    client = _peer(request)
    if _is_from_proxy(request):
        # The proxy adds the last one; any before it are the client's own claims.
        client = _parsed(request.headers.get("X-Forwarded-For", "").rpartition(",")[2])
    if isinstance(client, IPv6Address):
        return client.packed[:_SUBSCRIBER_BYTES].hex()
    return str(client or "")


def _is_from_proxy(request: HttpRequest) -> bool:
    peer = _peer(request)
    # A Unix socket has no address, and is reached from this machine only.
    return peer is None or any(peer in network for network in settings.NARRDB_PROXIES)


def _peer(request: HttpRequest) -> IPv4Address | IPv6Address | None:
    return _parsed(request.META.get("REMOTE_ADDR", ""))


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
