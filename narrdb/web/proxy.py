"""Where a request really came from, and whether it came over TLS."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from narrdb.web.error_handlers import refusal

# One IPv6 subscriber has a whole /64.
_SUBSCRIBER_BYTES = 8


def through_proxy(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware: with an https address, all but a health probe must come through the proxy."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not settings.SECURE_SSL_REDIRECT or request.path == reverse("health"):
            return respond(request)
        # Django would redirect to https, for ever if the proxy is at fault.
        if not _is_from_proxy(request) or "X-Forwarded-Proto" not in request.headers:
            return refusal(
                request,
                f"Open {settings.NARRDB_PUBLIC_URL}/ instead. If you did, its proxy must send "
                f"X-Forwarded-Proto, and NARRDB_PROXIES must name {_peer(request) or 'it'}.",
            )
        # Some proxies send the address that they forward to, which no browser could follow.
        request.META["HTTP_HOST"] = settings.SECURE_SSL_HOST
        return respond(request)

    return middleware


def client_address(request: HttpRequest) -> str:
    """Empty if a proxy has not said."""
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
